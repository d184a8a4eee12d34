import itertools
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sqlalchemy import select

from moorline import backups
from moorline.errors import ConflictError, InvalidInputError, StoreError
from moorline.store import copying, revocations
from moorline.store.schema import metadata
from tests.crashes import hashed
from tests.prompts import text
from tests.store.kept import account_of, fill

SAID = "My phone number is 13812345678."


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backups" / "monday.zip"


@pytest.fixture
def elsewhere(tmp_path):
    return str(tmp_path / "else where? 100%41 #" / "店.db")


def rows(engine):
    with engine.runtime.store.database.read() as connection:
        return {
            name: sorted(map(repr, connection.execute(select(table))))
            for name, table in metadata.tables.items()
            if name not in ("leases", "erasures")
        }


def test_every_row_and_the_key_are_moved(open_engine, upstream, db, elsewhere):
    options = {"embedder": hashed, "upstream": upstream.url, "model": "mock"}
    fill(original := open_engine(elsewhere, **options))
    backups.move(elsewhere, db)
    moved = open_engine(**options)
    assert rows(moved) == rows(original) and all(rows(moved).values())
    assert account_of(moved) == account_of(original)


def test_a_move_that_misses_a_write_says_so(open_engine, db, elsewhere, monkeypatch):
    def copy(source, target):
        monkeypatch.undo()
        chat.add("user", "Too late.")
        return copying.copy(source, target)

    chat = open_engine(elsewhere).session("chat")
    monkeypatch.setattr(copying, "copy", copy)
    with pytest.raises(ConflictError, match="incomplete"):
        backups.move(elsewhere, db)


def test_a_backup_of_a_busy_store_is_one_moment_of_it(open_engine, db, file, elsewhere):
    chat, stop = open_engine().session("chat"), threading.Event()
    chat.add("user", SAID)

    def write():
        for number in itertools.takewhile(lambda _: not stop.is_set(), itertools.count()):
            chat.extend([{"role": role, "content": str(number)} for role in ("assistant", "user")])

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        try:
            copied = backups.backup(db, file)
        finally:
            stop.set()
        writing.result()
    assert (list(file.parent.iterdir()), file.stat().st_mode & 0o777) == ([file], 0o600)
    backups.restore(file, elsewhere)
    path = open_engine(elsewhere).session("chat").path()
    assert len(path) == copied.contents.nodes and len(path) % 2
    assert [node.content for node in path] == [node.content for node in chat.path()[: len(path)]]


def test_running_engines_follow_a_restore(engine, open_engine, db, file):
    chat, other = (engine.session(name, project="home") for name in ("chat", "other"))
    chat.add("user", SAID)
    backups.backup(db, file)
    chat.add("user", "The gate code is walrus.")
    engine.session("later")
    assert "walrus" in text(other.context("What is the gate code?"))
    with pytest.raises(ConflictError, match="--replace"):
        backups.restore(file, db)

    backups.restore(file, db, replace=True)
    open_engine().session("chat").add("user", "The gate code is puffin.")
    assert [node.content for node in chat.nodes()] == [SAID, "The gate code is puffin."]
    assert {session.name for session in engine.sessions()} == {"chat", "other"}
    prompt = text(other.context("What is the gate code?"))
    assert "puffin" in prompt and "walrus" not in prompt


def test_a_process_with_the_former_key_cannot_write(engine, open_engine, db, file, elsewhere):
    open_engine(elsewhere).session("chat").add("user", SAID)
    backups.backup(elsewhere, file)
    backups.restore(file, db)
    for name in ("chat", "new"):
        with pytest.raises(StoreError, match="restart"):
            engine.session(name).add("user", SAID)
    assert open_engine().session("chat").nodes()[0].content == SAID


def test_a_backup_without_the_key_needs_it_later(open_engine, db, file, elsewhere):
    open_engine(key="kept apart").session("chat").add("user", SAID)
    backups.backup(db, file, key="kept apart", with_key=False)
    assert zipfile.ZipFile(file).namelist() == ["moorline.db"]
    assert "placeholders" in backups.restore(file, elsewhere).notes[0]
    assert open_engine(elsewhere, key="kept apart").session("chat").nodes()[0].content == SAID


@pytest.mark.sqlite
@pytest.mark.parametrize("start", [0, 3 * 4096])
def test_a_damaged_store_is_set_aside_and_replaced(open_engine, db, file, start):
    with open_engine() as engine:
        engine.session("chat").add("user", SAID)
    backups.backup(db, file)
    damaged = Path(db).read_bytes()[:start].ljust(Path(db).stat().st_size, b"\xff")
    Path(db).write_bytes(damaged)
    backups.restore(file, db, replace=True)
    assert open_engine().session("chat").nodes()[0].content == SAID
    assert [kept.read_bytes() for kept in Path(db).parent.glob("*.damaged-*[0-9]")] == [damaged]


@pytest.mark.sqlite
def test_a_damaged_backup_changes_nothing(chat, db, file):
    backups.backup(db, file)
    chat.add("user", SAID)
    whole = file.read_bytes()
    for damaged in (whole[:-100], whole[:500] + bytes(50) + whole[550:], b""):
        file.write_bytes(damaged)
        with pytest.raises(InvalidInputError, match="damaged"):
            backups.restore(file, db, replace=True)
    assert chat.nodes()[0].content == SAID


@pytest.mark.parametrize("lost", ["nothing", "the store", "the list of revocations"])
def test_a_restore_revives_no_revoked_token(open_engine, engine, db, tmp_path, monkeypatch, lost):
    (kept, _), (revoked, token), (erased, _) = (engine.tokens.make(owner) for owner in "aab")
    backups.backup(db, tmp_path / "backup.zip")
    engine.tokens.revoke(token.id), engine.delete_owner("b")
    if lost == "the list of revocations":
        monkeypatch.setattr(revocations, "_file", lambda: tmp_path / "on another machine")
    into = str(tmp_path / "new.db") if lost == "the store" else db
    assert "stay revoked: 2" in str(backups.restore(tmp_path / "backup.zip", into, replace=True))
    tokens = open_engine(into).tokens
    assert [bool(tokens.find(each)) for each in (kept, revoked, erased)] == [1, 0, 0]


def test_restoring_an_older_backup_first_revokes_nothing(engine, db, tmp_path):
    engine.tokens.make("a")
    backups.backup(db, tmp_path / "monday.zip")
    later, _ = engine.tokens.make("a")
    backups.backup(db, tmp_path / "friday.zip")
    for day in "monday", "friday":
        backups.restore(tmp_path / f"{day}.zip", db, replace=True)
    assert engine.tokens.find(later)
