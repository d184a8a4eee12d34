"""What a report says of recall, documents, drift, a calibration and a check."""

from collections import Counter
from collections.abc import Mapping, Sequence
from inspect import getdoc

from moorline.evaluate.checks import CHECKS, Check, Run
from moorline.evaluate.comparison import Comparison
from moorline.evaluate.documents import DocumentScore
from moorline.evaluate.drift import Calibration, DriftScore, Verdict, drift_score
from moorline.evaluate.plots import bar_chart, line_chart
from moorline.evaluate.recall import BASELINES, RecallScore, Trial, summarise
from moorline.evaluate.report import Section, Table

# One is always zero, and the other would flatten every line beside it.
_UNPLOTTED = ("no history", "everything")
_BINS = 10
_BAR_CHARACTERS = 24


def recall_section(
    name: str, trials: Sequence[Trial], comparisons: Sequence[Comparison]
) -> Section:
    scores = summarise(trials)
    methods: dict[str, list[RecallScore]] = {}
    for score in scores:
        methods.setdefault(score.method, []).append(score)
    budgets = [score.budget for score in methods[scores[0].method]]
    held = [f">Held at {budget:,}" for budget in budgets]
    overall = Table(
        "",
        ["Method", *held, ">At any size", ">Median tokens"],
        [
            [
                method,
                *(f"{score.held:.1%}" for score in own),
                f"{own[0].shown:.1%}" if method in BASELINES and method != "newest first" else "",
                " / ".join(dict.fromkeys(f"{score.median_tokens:,.0f}" for score in own)),
            ]
            for method, own in methods.items()
        ],
    )
    tables = [overall]
    counts = Counter({trial.number: trial.kind for trial in trials}.values())
    if len(counts) > 1:
        kinds = [
            [kind, f"{count:,}", method, *(f"{score.kinds[kind]:.1%}" for score in own)]
            for kind, count in sorted(counts.items())
            for method, own in methods.items()
            if method not in BASELINES
        ]
        tables.append(Table("By kind", ["Kind", ">Probes", "Method", *held], kinds))
    misses = [
        [t.case, t.question, t.method, f"{t.budget:,}", "over budget" if t.shown else "not shown"]
        for t in trials
        if not t.holds and t.method not in BASELINES
    ]
    details = [Table("Misses", ["Case", "Question", "Policy", ">Budget", "Evidence"], misses)]
    if comparisons:
        tables.append(_comparison_table(comparisons))
        details.insert(0, _differences(comparisons))
    remark = (
        f"Probes: {scores[0].probes:,}. One holds when every turn that it needs is in the prompt, "
        "whole, and the prompt is within the budget. This scores prompts, not answers."
    )
    return Section(f"Recall: {name}", remark, tables, _recall_charts(methods, budgets), details)


def documents_section(name: str, scores: Sequence[DocumentScore]) -> Section:
    rows = [
        [s.method, f"{s.budget:,}", f"{s.shown:.1%}", f"{s.median_tokens:,.0f}"] for s in scores
    ]
    table = Table("", ["Method", ">Budget", ">Cited text shown", ">Median tokens"], rows)
    remark = (
        f"Probes: {scores[0].probes:,}. Each scores the share of its cited documents' text that is "
        "in the prompt, by whole sentences. This scores prompts, not answers."
    )
    return Section(f"Documents: {name}", remark, [table])


def drift_section(name: str, verdicts: Mapping[str, Sequence[Verdict]]) -> Section:
    """`verdicts` are by policy. Their scores are the same, since a policy sets only a threshold."""
    first = next(iter(verdicts.values()))
    table = _drift_table("Policy", {policy: drift_score(own) for policy, own in verdicts.items()})
    errors = [
        [v.case, v.text[:200], policy, "missed" if v.shift else "false alarm", f"{v.score:.2f}"]
        for policy, own in verdicts.items()
        for v in own
        if v.shift != v.flagged
    ]
    details = [Table("Errors", ["Case", "Turn", "Policy", "Error", ">Score"], errors)]
    return Section(f"Drift: {name}", _labels(first), [table], [_score_chart(first)], details)


def calibration_section(verdicts: Sequence[Verdict], fit: Calibration) -> Section:
    scores = {"current": fit.before, f"{fit.threshold:g} (fitted)": fit.after}
    stays, shifts = _distributions(verdicts).values()
    tallest = max(*stays, *shifts)

    def bar(percent: float) -> tuple[str, str]:
        return f"{percent:.0f}%", "█" * round(_BAR_CHARACTERS * percent / tallest)

    rows = [
        [f"{number / _BINS:.1f} to {(number + 1) / _BINS:.1f}", *bar(stay), *bar(shift)]
        for number, (stay, shift) in enumerate(zip(stays, shifts, strict=True))
    ]
    tables = [
        Table("Scores, by label", ["Score", ">Stays", "", ">Shifts", ""], rows),
        _drift_table("Threshold", scores),
    ]
    remark = (
        f"{_labels(verdicts)} The fitted threshold is scored on the turns that it was fitted to, "
        "so expect it to do less well on others."
    )
    chart = _score_chart(verdicts, (fit.threshold, f"threshold {fit.threshold:g}"))
    return Section("Drift threshold", remark, tables, [chart])


def check_section(check: Check, policy: str = "") -> Section:
    rows = [
        [
            finding.fault,
            finding.scored,
            finding.language,
            f"{len(finding.failures)} of {finding.trials}",
            f"{finding.allowed:.0%}",
            "pass" if finding.passed else "FAIL",
        ]
        for finding in check.findings
    ]
    tables = [Table("", ["Fault", "In", "Language", ">Found", ">Allowed", "Result"], rows)]
    if check.runs:
        tables.append(_run_table(check.runs))
    failures = [[f.fault, f.scored, trial] for f in check.findings for trial in f.failures]
    return Section(
        check.name.capitalize() + (f" ({policy})" if policy else ""),
        getdoc(CHECKS[check.name]) or "",
        tables,
        [_run_chart(run) for run in check.runs],
        [Table("Failed trials", ["Fault", "In", "Trial"], failures)],
    )


def _recall_charts(methods: Mapping[str, list[RecallScore]], budgets: list[int]) -> list[str]:
    measures = (
        ("Evidence held within the budget", "% of probes", 100, lambda s: 100 * s.held),
        ("Median prompt", "Tokens", None, lambda s: s.median_tokens),
    )
    shown = {method: own for method, own in methods.items() if method not in _UNPLOTTED}
    charts = []
    for title, unit, top, measure in measures:
        values = {method: list(map(measure, own)) for method, own in shown.items()}
        if len(budgets) == 1:
            groups = [f"{budgets[0]:,}"]
            chart = bar_chart(title, groups, values, x_label="Budget", y_label=unit, y_max=top)
        else:
            lines = {name: list(zip(budgets, ys, strict=True)) for name, ys in values.items()}
            chart = line_chart(title, lines, x_label="Budget", y_label=unit, y_max=top)
        charts.append(chart)
    return charts


def _comparison_table(comparisons: Sequence[Comparison]) -> Table:
    rows = [
        [
            c.first,
            c.second,
            f"{c.budget:,}",
            f"{len(c.only_first):,}",
            f"{len(c.only_second):,}",
            f"{c.p_value:.3f}" if c.p_value >= 0.001 else "<0.001",
        ]
        for c in comparisons
    ]
    columns = ["A", "B", ">Budget", ">Only A holds", ">Only B holds", ">p (McNemar)"]
    return Table("A against B, probe by probe", columns, rows)


def _differences(comparisons: Sequence[Comparison]) -> Table:
    rows = [
        [question, f"{c.budget:,}", winner, loser]
        for c in comparisons
        for winner, loser, questions in (
            (c.first, c.second, c.only_first),
            (c.second, c.first, c.only_second),
        )
        for question in questions
    ]
    return Table("Where the policies differ", ["Question", ">Budget", "Holds", "Misses"], rows)


def _drift_table(heading: str, scores: Mapping[str, DriftScore]) -> Table:
    rows = [
        [name, f"{s.f1:.3f}", f"{s.precision:.1%}", f"{s.recall:.1%}", f"{s.false_alarms:.1%}"]
        for name, s in scores.items()
    ]
    return Table("", [heading, ">F1", ">Precision", ">Recall", ">False alarms"], rows)


def _labels(verdicts: Sequence[Verdict]) -> str:
    return f"Labelled turns: {len(verdicts):,}. Shifts: {sum(v.shift for v in verdicts):,}."


def _distributions(verdicts: Sequence[Verdict]) -> dict[str, list[float]]:
    """For each label, the percentage of its turns in each tenth of the scale."""
    shares = {}
    for name, shift in ("stays", False), ("shifts", True):
        bins = Counter(min(int(v.score * _BINS), _BINS - 1) for v in verdicts if v.shift == shift)
        shares[name] = [100 * bins[number] / (bins.total() or 1) for number in range(_BINS)]
    return shares


def _score_chart(verdicts: Sequence[Verdict], marker: tuple[float, str] | None = None) -> str:
    return bar_chart(
        "Drift scores, by label",
        [f"{(number + 0.5) / _BINS:.2f}" for number in range(_BINS)],
        _distributions(verdicts),
        x_label="Score",
        y_label="% of the label's turns",
        marker=marker,
    )


def _run_table(runs: Sequence[Run]) -> Table:
    units = {"ms": "Assembly, ms", "model_ms": "Model, ms", "tokens": "Prompt tokens"}
    rows = [
        [
            run.language,
            *(
                f"{figures[f'p50_{unit}']:,.0f} / {figures[f'p95_{unit}']:,.0f}"
                if f"p50_{unit}" in figures
                else "-"
                for unit in units
            ),
            f"{sum(run.tokens):,}",
            f"{sum(run.history_tokens):,}",
        ]
        for run in runs
        for figures in [run.figures()]
    ]
    columns = ["Language", *(f">{name}" for name in units.values()), ">Sent in all", ">If unpruned"]
    return Table("Each round, as p50 / p95", columns, rows)


def _run_chart(run: Run) -> str:
    series = {"moorline": run.tokens, "whole history": run.history_tokens}
    lines = {name: list(enumerate(tokens, 1)) for name, tokens in series.items()}
    return line_chart(f"Prompt size ({run.language})", lines, x_label="Round", y_label="Tokens")
