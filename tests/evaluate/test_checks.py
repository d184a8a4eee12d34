"""Each check must be able to fail. Whether the default policy passes is for `moorline eval`."""

from dataclasses import replace

import pytest

from moorline import Engine, Model, Policy
from moorline.evaluate import CHECKS, Bench, checks
from moorline.evaluate.checks import _mentions
from moorline.evaluate.material import LANGUAGES, material
from moorline.evaluate.report import html_report
from moorline.evaluate.sections import check_section


@pytest.fixture
def bench(engine, monkeypatch):
    """English alone, with two cases of each kind and shorter runs."""
    stock = material("en")
    few = {"constraints": stock.constraints[:2], "pollution": stock.pollution[:2]}
    monkeypatch.setattr(checks, "material", lambda _: stock.model_copy(update=few))
    monkeypatch.setattr(checks, "_DISTANCES", (30,))
    monkeypatch.setattr(checks, "_RUN_ROUNDS", 20)
    monkeypatch.setattr(checks, "_SESSIONS", 6)
    return Bench(engine, languages=["en"])


def found(check):
    return {(f.fault, f.scored): len(f.failures) for f in check.findings}


@pytest.mark.parametrize("language", LANGUAGES)
def test_nothing_in_the_material_gives_an_answer_away(language):
    stock = material(language)
    rounds = [stock.opening, stock.acknowledgements, *stock.chatter(75, 0)]
    chatter = "\n".join(text for texts in rounds for text in texts)
    assert len(stock.pollution) == 20 and len(set(stock.chatter(75, 0))) == 75
    for case in stock.pollution:
        assert _mentions(case.fact, case.right) and _mentions(case.distractor, [case.wrong])
        assert not _mentions(f"{chatter} {case.distractor} {case.question}", case.right), case
        assert not _mentions(f"{chatter} {case.fact}", [case.wrong]), case
    for case in stock.constraints:
        assert _mentions(case.rule, [case.words])
        assert not _mentions(chatter + stock.choice(case), [case.words]), case
        assert sum(_mentions(option, [case.right]) for option in case.options) == 1
        assert sum(_mentions(option, case.wrong) for option in case.options) == 2


def test_a_value_is_matched_whole():
    assert _mentions("It is £1340, or 86cm.", ["1,340"]) and _mentions("宽86厘米", ["86"])
    assert not _mentions("1860 sandals in Cedarville", ["86", "dal", "Cedar"])


def test_a_window_is_polluted_and_forgets(bench):
    window = replace(bench, policy=Policy.of("window"))
    polluted = found(CHECKS["pollution"](window))
    assert polluted["distractor without the fact", "prompts"] == 1
    assert polluted["true fact missing", "prompts"] == 2
    assert found(CHECKS["forgetting"](window)) == {("constraint lost after 30 turns", "prompts"): 2}


@pytest.mark.parametrize("name", CHECKS)
def test_the_whole_history_passes_and_nothing_is_left_behind(bench, name):
    check = CHECKS[name](replace(bench, budget=8000))
    assert check.passed and check.findings
    assert "FAIL" not in html_report("t", [], [check_section(check)])
    with bench.engine.runtime.store.database.read() as connection:
        assert connection.exec_driver_sql("select count(*) from sessions").scalar() == 0


def test_a_models_answers_are_scored(bench, upstream):
    bench = replace(bench, model=Model("mock", upstream.url), budget=8000)
    upstream.script("No, Gatwick, not Heathrow.", "Yes, that's right.")
    assert found(CHECKS["pollution"](bench))["true value not given", "answers"] == 1
    upstream.script(
        "<think>satay?</think>Risotto, since satay has nuts.", "The Aster, not the Cedar."
    )
    check = CHECKS["forgetting"](bench)
    assert [f.failures for f in check.findings] == [[], [material("en").constraints[1].rule]]
    assert not check.passed


def test_the_long_run_measures_every_round(bench):
    [run] = CHECKS["endurance"](bench).runs
    assert len(run.tokens) == len(run.milliseconds) == 20 and not run.model_milliseconds
    assert run.tokens[0] == run.history_tokens[0] and run.tokens[-1] < run.history_tokens[-1]
    assert run.figures().keys() == {"p50_ms", "p95_ms", "p50_tokens", "p95_tokens"}


def test_a_leak_is_caught(bench, monkeypatch):
    session = Engine.session
    monkeypatch.setattr(
        Engine, "session", lambda e, name, owner, **_: session(e, name, owner=owner)
    )
    check = CHECKS["isolation"](replace(bench, budget=8000))
    assert found(check)["another's secret", "prompts"] and not check.passed
