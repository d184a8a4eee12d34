"""Timing calls, and printing what was measured as Markdown."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from moorline.evaluate.measures import percentile


def milliseconds(call: Callable[[Any], object], arguments: Iterable[Any]) -> list[float]:
    times = []
    for argument in arguments:
        began = time.perf_counter()
        call(argument)
        times.append(1000 * (time.perf_counter() - began))
    return times


def p50_p95(times: Sequence[float]) -> str:
    return " / ".join(figure(percentile(times, percent)) for percent in (50, 95))


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 20 else f"{value:.1f}"


def print_table(header: Sequence[str], rows: dict[str, Sequence[str]]) -> None:
    lines = [header, ["---"] * len(header), *([name, *cells] for name, cells in rows.items())]
    print("\n".join(f"| {' | '.join(line)} |" for line in lines), end="\n\n", flush=True)
