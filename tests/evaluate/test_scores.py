from xml.etree import ElementTree

import pytest

from moorline import Policy, Session
from moorline.evaluate import (
    DriftCase,
    RecallCase,
    Trial,
    Verdict,
    calibrate,
    compare,
    drift_score,
    score_drift,
    score_recall,
    summarise,
)
from moorline.evaluate.material import material, messages_of
from moorline.evaluate.measures import last_rounds, letters, percentile
from moorline.evaluate.plots import bar_chart, line_chart
from moorline.text.tokens import o200k

HISTORY = messages_of(material("en").chatter(15, 0))


def scored(engine, need, budgets, history=HISTORY, **options):
    case = RecallCase(history=history, probes=[{"question": "And then?", "need": need}])
    return {(t.method, t.budget): t for t in score_recall(engine, [case], budgets, **options)}


def test_only_letters_and_digits_are_compared():
    assert (
        letters("**ＳＴＲＡẞＥ**  ４２，\n省内_套餐!")
        == letters("strasse 42 省内套餐")
        == "strasse42省内套餐"
    )


def test_a_probe_holds_up_to_the_last_token(engine):
    cost = sum(o200k(message["content"]) for message in HISTORY[-3:])
    trials = scored(engine, [27, 29], [cost - 1, cost])
    assert trials["newest first", cost].holds and trials["newest first", cost].tokens == cost
    assert not trials["newest first", cost - 1].shown
    assert trials["everything", cost].shown and not trials["everything", cost].holds


def test_the_engines_prompt_is_counted_afresh_less_the_question_and_system_prompt(engine):
    history = [{"role": "system", "content": "Be brief. " * 50}, *HISTORY]
    trials = scored(engine, [0, 1], [5000], history)
    whole = sum(o200k(message["content"]) for message in HISTORY)
    assert trials["moorline", 5000].tokens == trials["everything", 5000].tokens == whole
    assert trials["moorline", 5000].holds


def test_an_excerpt_of_a_needed_turn_does_not_count(engine):
    history = [{"role": "user", "content": " ".join(m["content"] for m in HISTORY)}, HISTORY[1]]
    trial = scored(engine, [0], [300], history, baselines=False)["moorline", 300]
    assert trial.tokens > 100 and not trial.shown


def test_the_engine_sees_no_label(engine, monkeypatch):
    stored, extend = [], Session.extend
    monkeypatch.setattr(Session, "extend", lambda c, m: stored.extend(m) or extend(c, m))
    turns = [*HISTORY[:10], HISTORY[10] | {"shift": True}, HISTORY[11]]
    [verdict] = score_drift(engine, [DriftCase(turns=turns)])
    assert stored == HISTORY[:12]
    alone = engine.session("alone")
    alone.extend(HISTORY[:10])
    assert verdict.score == alone.drift(HISTORY[10]["content"]).score


def test_a_policy_sets_the_drift_threshold(engine):
    case = DriftCase(turns=[*HISTORY[:10], HISTORY[10] | {"shift": True}])
    eager, deaf = (Policy(drift_threshold=threshold) for threshold in (0.0001, 1))
    assert score_drift(engine, [case], policy=eager)[0].flagged
    assert not score_drift(engine, [case], policy=deaf)[0].flagged


def test_figures_by_kind_and_mcnemars_test():
    def trial(number, method, shown):
        return Trial("c", number, f"q{number}", "ab"[number % 2], method, 50, shown, number, 0)

    trials = [trial(n, "A", n != 0) for n in range(12)] + [trial(n, "B", n < 3) for n in range(12)]
    a, _ = summarise(trials)
    assert (a.held, a.median_tokens, a.kinds) == (11 / 12, 5.5, {"a": 5 / 6, "b": 1})
    [result] = compare(trials, "A", "B")
    assert (len(result.only_first), result.only_second) == (9, ["q0"])
    assert result.p_value == pytest.approx(22 / 1024)
    assert compare(trials, "A", "A")[0].p_value == 1


def test_drift_figures_and_calibration():
    labelled = [(True, 0.9), (True, 0.4), (False, 0.6), (False, 0.2), (False, 0.1), (False, 0)]
    verdicts = [Verdict("c", "", shift, score >= 0.5, score) for shift, score in labelled]
    score = drift_score(verdicts)
    assert (score.f1, score.precision, score.recall, score.false_alarms) == (0.5, 0.5, 0.5, 0.25)
    fit = calibrate(verdicts)
    assert (fit.threshold, fit.after.f1) == (0.3, 0.8)
    assert drift_score(verdicts[3:]).f1 == 0


def test_windows_and_percentiles():
    assert last_rounds(HISTORY) == HISTORY[-20:]
    assert last_rounds(HISTORY[:6]) == HISTORY[:6]
    assert [percentile(range(1, 21), percent) for percent in (0, 50, 95, 100)] == [1, 10, 19, 20]


@pytest.mark.parametrize("points", [[(5, 0)], [(1, 0.02), (10, 0.5), (1000, 3e6)]])
@pytest.mark.parametrize("log_x", [False, True])
def test_a_line_stays_inside_its_chart(points, log_x):
    svg = line_chart("<&>", {'"a" <b>': points}, x_label="x", y_label="y", log_x=log_x)
    chart = ElementTree.fromstring(svg)
    assert '"a" <b>' in chart.itertext()
    spots = [(float(c.get("cx")), float(c.get("cy"))) for c in chart.findall("{*}circle")]
    assert len(spots) == len(points) and spots == sorted(spots)
    assert all(0 < x < 680 and 0 < y < 320 for x, y in spots)


def test_bars_are_in_proportion():
    svg = bar_chart("t", ["<1>", "2"], {"a": [30, 60]}, x_label="x", y_label="y")
    bars = [rect for rect in ElementTree.fromstring(svg).findall("{*}rect") if len(rect)]
    short, tall = (float(bar.get("height")) for bar in bars)
    assert tall == pytest.approx(2 * short, abs=0.2)
