import re

from tests.upstream import Reply


def rows(shown, verdict):
    found = re.findall(rf"^(\S.*?) +([\d,]+) +(?:{verdict})\s*$", shown, re.MULTILINE)
    return [(name, int(tokens.replace(",", ""))) for name, tokens in found]


def assert_moorline_wins(shown):
    windows = [tokens for _, tokens in rows(shown, "LOST|丢失")]
    ours = [tokens for name, tokens in rows(shown, "kept|保留") if name == "Moorline"]
    assert len(windows) == len(ours) == 2
    assert all(mine < window for mine, window in zip(ours, windows, strict=True))
    assert "Net means after refunds" in shown and "净额指扣除退款之后" in shown


def test_the_demo_needs_no_key_no_download_and_no_store(run, monkeypatch, tmp_path):
    monkeypatch.delenv("MOORLINE_EMBEDDER")
    monkeypatch.setattr("moorline.embed.minilm.user_cache_path", lambda _: tmp_path / "cache")
    shown = run("demo")
    assert_moorline_wins(shown.out)
    assert "words alone" in shown.err
    assert list(tmp_path.iterdir()) == []


def test_the_demo_with_the_embedder(run, monkeypatch, embedder):
    monkeypatch.delenv("MOORLINE_EMBEDDER")
    assert_moorline_wins(run("demo").out)


def test_a_configured_model_answers_each_prompt(run, model):
    model.script("The satay.", "The risotto.", "SELECT region")
    shown = run("demo", "--language", "en").out
    assert all(answer in shown for answer in ("The satay.", "The risotto.", "SELECT region"))
    assert ["peanuts" in str(r.messages) for r in model.requests] == [False, True, False]


def test_a_failing_model_does_not_end_the_demo(run, model):
    model.script(Reply(status=401, error="bad key"))
    result = run("demo", "--language", "zh")
    assert "without the model" in result.err and "revenue.sql" in result.out
    assert len(model.requests) == 1
