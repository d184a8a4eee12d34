import tomllib
from pathlib import Path

import pytest

from moorline import Policy
from moorline.evaluate.documents import share_shown
from moorline.evaluate.material import material, messages_of

STOCK = material("en")
RECALL = {
    "history": messages_of([("The boat is moored at berth 14.", "Noted."), *STOCK.chatter(15, 0)]),
    "probes": [
        {"question": "Which berth is the boat at? <script>", "need": [0], "kind": "<b>old</b>"},
        {"question": "Say that again", "need": [31], "kind": "recent"},
    ],
}


@pytest.fixture
def drift(write):
    turns = messages_of(STOCK.chatter(20, 0))
    for number in range(2, len(turns), 2):
        turns[number]["shift"] = number % 10 == 0
    return write("drift.jsonl", {"turns": turns})


def test_recall_is_scored_beside_the_baselines_in_a_temporary_store(run, write, db):
    [result] = run("eval", write("c.jsonl", RECALL), "--budget", "300,5000", "--json").json[
        "recall"
    ]
    held = {(score["method"], score["budget"]): score["held"] for score in result["scores"]}
    assert held["moorline", 300] == held["everything", 5000] == 1
    assert held["newest first", 300] == held["last ten rounds", 5000] == 0.5
    assert held["everything", 300] == held["no history", 5000] == 0
    assert not Path(db).exists()


def test_documents_are_scored_by_the_share_of_the_cited_text(run, fails, write):
    documents = {"fuel": "Diesel is sold at the pontoon.", "rule": "---", "tides": "High at noon."}
    history = messages_of([("I need diesel.", "Noted.")])
    probes = [{"history": history, "question": "Where is diesel sold?", "need": ["fuel"]}]
    file = write("c.jsonl", {"documents": documents, "probes": probes})
    [result] = run("eval", file, "--budget", "5,500", "--json").json["documents"]
    assert [(score["budget"], score["shown"]) for score in result["scores"]] == [(5, 0), (500, 1)]
    assert "100.0%" in run("eval", file).out
    assert share_shown(["One two. Six ten.", "Red sky."], "sixtenred") == pytest.approx(1 / 3)
    assert "needs 'fuel'" in fails("eval", write("d.jsonl", {"documents": {}, "probes": probes}))


def test_a_store_that_is_named_is_left_as_it_was(run, write, drift, db, engine, chat):
    run("eval", write("c.jsonl", RECALL), drift, "--db", db)
    with engine.runtime.store.database.read() as connection:
        assert connection.exec_driver_sql("select count(*) from sessions").scalar() == 1


def test_two_policies_are_compared_in_a_report_that_keeps_text_as_text(run, write):
    options = "--policy", "default", "--policy", "window", "--budget", 300, "--report", "ab.html"
    assert "Only A holds" in run("eval", write("c.jsonl", RECALL), *options).out
    page = Path("ab.html").read_text(encoding="utf-8")
    assert page.count("<svg") == 2 and "Which berth is the boat at? &lt;script&gt;" in page
    assert not any(markup in page for markup in ("<script", "<b>", "src=", "href="))


def test_a_fitted_threshold_gives_the_promised_score(run, drift):
    fit = run("calibrate", drift, "--json").json["calibration"]
    assert fit["after"]["f1"] >= fit["before"]["f1"] > 0
    shown = run("calibrate", drift, "--report", "fit.html")
    assert "█" in shown.out and "<svg" in Path("fit.html").read_text(encoding="utf-8")
    snippet = shown.err[shown.err.index("[policy]") :]
    assert Policy.of(tomllib.loads(snippet)["policy"]).drift_threshold == fit["threshold"]
    Path("fitted.toml").write_text(snippet)
    [result] = run("eval", drift, "--policy", "fitted.toml", "--json").json["drift"]
    assert result["scores"] == [{"method": "fitted"} | fit["after"]]


def test_calibrating_needs_drift_cases(fails, write):
    assert "recall cases" in fails("calibrate", write("c.jsonl", RECALL))


def test_checks_say_that_they_score_prompts_and_fail_loudly(run, model):
    options = "--check", "pollution", "--language", "zh", "--policy", "window", "--prompts-only"
    result = run("eval", *options, status=1)
    assert "score prompts, not answers" in result.out and "model-written" in result.out
    assert "FAIL" in result.out and "checks failed: pollution" in result.err
    assert not model.requests
