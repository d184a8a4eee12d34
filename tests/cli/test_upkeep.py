from pathlib import Path

import pytest

SAID = "My phone number is 13812345678."


@pytest.fixture
def filled(open_engine):
    with open_engine() as engine:
        engine.session("chat").add("user", SAID)


def findings(run, *arguments, status=0):
    checks = run("doctor", "--json", *arguments, status=status).json
    return {check["part"]: f"{check['state']}: {check['finding']}" for check in checks}


def test_backup_and_restore(run, fails, filled, open_engine):
    assert "1 session and 1 node" in run("backup", "b.zip").out
    assert "exists already" in fails("backup", "b.zip")
    assert "--replace" in fails("restore", "b.zip")
    run("restore", "b.zip", "--replace")
    assert "new.db.key" in run("restore", "b.zip", "--db", "new.db").err
    assert open_engine("new.db").session("chat").nodes()[0].content == SAID
    assert "holds no key" in run("backup", "bare.zip", "--no-key").err


def test_mistyped_paths_make_no_store(run, fails, tmp_path):
    assert "no store" in fails("backup", "b.zip")
    assert "no store" in fails("move", "other.db")
    assert "absent.zip" in fails("restore", "absent.zip")
    assert findings(run, "--db", "typo.db", status=1)["store"].startswith("fault: there is no")
    assert findings(run)["store"].startswith("note")
    assert list(tmp_path.iterdir()) == []


def test_move_to_postgresql(run, fails, filled, open_engine, postgres):
    url = postgres.new_database()
    assert "1 session and 1 node" in run("move", url).out
    assert open_engine(url).session("chat").nodes()[0].content == SAID
    assert "already holds" in fails("move", url)
    assert findings(run, "--db", url, "--scrub")["key"].startswith("ok")


def test_doctor_finds_nothing_wrong(run, filled, model, monkeypatch):
    monkeypatch.setenv("MOORLINE_EMBEDDER", "openai:small")
    lines = run("doctor").out.splitlines()
    assert [line.split()[:2] for line in lines] == [
        ["ok", part] for part in ("store", "key", "embedder", "upstream")
    ]


def test_doctor_says_how_to_mend_each_part(run, filled, db, model, monkeypatch):
    assert "MOORLINE_MODEL to one of: mock" in findings(run, "--model", "other")["upstream"]
    Path(f"{db}.key").chmod(0o644)
    assert "chmod 600" in findings(run)["key"]

    Path(f"{db}.key").unlink()
    model.key = "the right one"
    monkeypatch.setenv("MOORLINE_EMBEDDER", "openai:small")
    found = findings(run, status=1)
    assert found["key"].startswith("fault") and f"{db}.key" in found["key"]
    assert found["embedder"].startswith("fault") and "MOORLINE_EMBEDDER" in found["embedder"]
    assert found["upstream"].startswith("fault") and "OPENAI_API_KEY" in found["upstream"]

    Path(db).write_bytes(Path(db).read_bytes()[:20_000])
    assert "moorline restore" in findings(run, status=1)["store"]
