"""`moorline eval` and `moorline calibrate`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from moorline.cli.options import (
    TEMPORARY,
    Json,
    Language,
    ModelName,
    ScratchDb,
    Upstream,
    languages,
    open_engine,
    option,
)
from moorline.cli.terminal import note
from moorline.errors import InvalidInputError, MoorlineError

commands = typer.Typer()

ReportFile = Annotated[
    Path | None,
    option("--report", "FILE", "Also write an HTML report, with plots.", dir_okay=False),
]

_RECALL_BUDGET = 2000


@commands.command("eval")
def evaluate(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="FILE", help="Recall, document or drift cases. Default: the checks."
        ),
    ] = None,
    budgets: Annotated[
        list[str] | None,
        option("--budget", "N,N", "Default: 2000 for cases, 500 for the checks."),
    ] = None,
    policies: Annotated[
        list[str] | None,
        option("--policy", "NAME|FILE", "A preset or a .toml file. Repeat it to compare."),
    ] = None,
    checks: Annotated[
        list[str] | None,
        option("--check", "NAME", "pollution, forgetting, endurance or isolation."),
    ] = None,
    language: Language = None,
    model: ModelName = None,
    upstream: Upstream = None,
    prompts_only: Annotated[
        bool, typer.Option("--prompts-only", help="Ask no model, even if one is configured.")
    ] = False,
    report: ReportFile = None,
    as_json: Json = False,
    db: ScratchDb = TEMPORARY,
) -> None:
    """Score case files, compare policies, or run the checks."""
    from moorline.cli.models import optional_model
    from moorline.cli.scoring import Scoring, named_policies
    from moorline.evaluate import CHECKS, Bench, read_cases
    from moorline.evaluate.checks import BUDGET

    sizes, rivals, spoken = _budgets(budgets), named_policies(policies or ()), languages(language)
    if unknown := set(checks or ()) - CHECKS.keys():
        raise typer.BadParameter(f"there is no check {min(unknown)!r}; use {', '.join(CHECKS)}")
    names = checks or ([] if files else list(CHECKS))
    if names and len(sizes) > 1:
        raise typer.BadParameter("the checks take one budget")
    sets = {str(file): read_cases(file) for file in files or ()}
    with open_engine(db, model=model, upstream=upstream) as engine:
        scoring = Scoring(engine, rivals, report, as_json)
        for file, cases in sets.items():
            scoring.cases(file, cases, sizes or [_RECALL_BUDGET])
        if names:
            answering = None if prompts_only else optional_model(engine)
            budget = sizes[0] if sizes else BUDGET
            scoring.checks(names, Bench(engine, answering, budget=budget, languages=spoken))
        scoring.finish()
    if scoring.failed:
        raise MoorlineError(f"checks failed: {', '.join(scoring.failed)}")


@commands.command()
def calibrate(
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="Drift cases.")],
    report: ReportFile = None,
    as_json: Json = False,
    db: ScratchDb = TEMPORARY,
) -> None:
    """Fit the drift threshold to your labelled turns."""
    from moorline import evaluate
    from moorline.cli.scoring import Scoring
    from moorline.evaluate.sections import calibration_section

    read = [case for file in files for case in evaluate.read_cases(file)]
    if not (cases := [case for case in read if isinstance(case, evaluate.DriftCase)]):
        raise InvalidInputError(
            "these are document or recall cases; calibrating needs `turns` with `shift`"
        )
    with open_engine(db) as engine:
        scoring = Scoring(engine, {}, report, as_json)
        verdicts = scoring.verdicts("Scoring", cases, None)
        fit = evaluate.calibrate(verdicts)
        scoring.add("calibration", asdict(fit), calibration_section(verdicts, fit))
        scoring.finish()
    if not as_json:
        note("To use it, put this in your settings file, or in a .toml file for --policy:")
        note(f"\n[policy]\ndrift_threshold = {fit.threshold:g}")


def _budgets(given: list[str] | None) -> list[int]:
    parts = [part.strip() for text in given or () for part in text.split(",")]
    # A leading zero is most likely the tail of "2,000".
    if not all(p.isdecimal() and len(p) < 10 and p == str(int(p)) for p in parts):
        raise typer.BadParameter("give whole numbers, such as 1000,2000", param_hint="--budget")
    return sorted(set(map(int, parts)))
