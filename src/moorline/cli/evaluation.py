"""`moorline eval`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from moorline.cli.options import TEMPORARY, Json, ScratchDb, open_engine, text_option
from moorline.cli.terminal import say, say_json, say_table

commands = typer.Typer()


@commands.command("eval")
def evaluate(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    budget: Annotated[list[int] | None, text_option("N", "Default: 2000.", "--budget")] = None,
    as_json: Json = False,
    db: ScratchDb = TEMPORARY,
) -> None:
    """Score recall cases beside the baselines."""
    from moorline.evaluate import RecallCase, read_cases, score_recall, summarise

    sets = {str(f): [c for c in read_cases(f) if isinstance(c, RecallCase)] for f in files}
    with open_engine(db) as engine:
        scores = {f: summarise(score_recall(engine, c, budget or [2000])) for f, c in sets.items()}
    if as_json:
        return say_json({file: list(map(asdict, found)) for file, found in scores.items()})
    for file, found in scores.items():
        say(file, "bold")
        say_table(
            ["Method", ">Budget", ">Held", ">Median tokens", *(f">{k}" for k in found[0].kinds)],
            [
                [s.method, s.budget, f"{s.held:.1%}", round(s.median_tokens)]
                + [f"{share:.1%}" for share in s.kinds.values()]
                for s in found
            ],
        )
    return None
