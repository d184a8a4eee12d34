"""Moorline beside its peers in one run: evidence against tokens, and latency against length.

docs/benchmarks.md has the command and the method.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from benchmarks.histories import Rehearsed, history, questions
from benchmarks.peers import PEERS, lines_of, packed
from benchmarks.tables import figure, milliseconds, p50_p95, print_table
from moorline import Engine
from moorline.evaluate.cases import RecallCase, read_cases
from moorline.evaluate.measures import letters, letters_in, percentile
from moorline.evaluate.plots import line_chart
from moorline.evaluate.recall import score_recall
from moorline.text.tokens import o200k

BUDGETS = (500, 1000, 2000, 4000)
LENGTHS = (100, 600, 10_000, 100_000)
LONGEST_FOR_PEERS = {"mem0": 10_000, "LlamaIndex": 10_000}
QUESTIONS, ROUND = 300, 50
PLOTTED_MS = 250

Results = defaultdict[tuple[str, int], list[tuple[bool, int]]]
"""For each method and budget: whether each probe held, and its tokens."""


def score(cases: list[RecallCase], embedder: Rehearsed) -> Results:
    results: Results = defaultdict(list)
    methods = {"Moorline": embedder, "Moorline, words": "none"}
    for name, model in methods.items():
        with Engine(":memory:", embedder=model, background=False) as engine:
            for trial in score_recall(engine, cases, BUDGETS, baselines=False):
                results[name, trial.budget].append((trial.holds, trial.tokens))
    for case in cases:
        lines = lines_of(case.history)
        costs, texts = [o200k(line) + 1 for line in lines], list(map(letters, lines))
        for name, kind in PEERS.items():
            peer = kind(lines, embedder)
            for probe in case.probes:
                ranked = list(peer.ranked(probe.question))
                needed = [letters_in([case.history[number]]) for number in probe.need]
                for budget in BUDGETS:
                    chosen = packed(ranked, costs, budget)
                    prompt = "".join(texts[number] for number in chosen)
                    held = all(text in prompt for text in needed)
                    results[name, budget].append((held, sum(costs[number] for number in chosen)))
    return results


def evidence(data: Path, embedder: Rehearsed, plots: Path) -> None:
    sets = {
        file.name.partition(".")[0]: score(read_cases(file), embedder)
        for file in sorted(data.glob("*.jsonl*"))
    }
    methods = dict.fromkeys(name for results in sets.values() for name, _ in results)

    def point(results: Results, name: str, budget: int) -> tuple[float, float]:
        held, tokens = zip(*results[name, budget], strict=True)
        return fmean(tokens), 100 * fmean(held)

    rows = {
        name: [
            " / ".join(f"{point(results, name, budget)[1]:.1f}" for budget in BUDGETS[1:])
            for results in sets.values()
        ]
        for name in methods
    }
    rows["Moorline's mean tokens"] = [
        " / ".join(figure(point(results, "Moorline", budget)[0]) for budget in BUDGETS[1:])
        for results in sets.values()
    ]
    print_table(["% held at 1,000 / 2,000 / 4,000", *sets], rows)
    series = {
        name: [
            tuple(map(fmean, zip(*(point(r, name, budget) for r in sets.values()), strict=True)))
            for budget in BUDGETS
        ]
        for name in methods
    }
    title = "Evidence held against tokens spent (mean of the sets)"
    chart = line_chart(title, series, x_label="tokens sent", y_label="% held", y_max=100)
    (plots / "evidence.svg").write_text(chart)


def in_rounds(calls: dict[str, Callable], asked: list[str]) -> dict[str, list[float]]:
    """The methods take turns, so that a slow spell of the machine falls on them all."""
    slow = {name for name, call in calls.items() if max(milliseconds(call, asked[:3])[1:]) > 200}
    times: defaultdict[str, list[float]] = defaultdict(list)
    for start in range(3, len(asked), ROUND):
        for name, call in calls.items():
            times[name] += milliseconds(call, asked[start : start + (4 if name in slow else ROUND)])
    return times


def latency(embedder: Rehearsed, plots: Path) -> None:
    times: defaultdict[str, dict[int, list[float]]] = defaultdict(dict)
    asked = questions(QUESTIONS + 3)
    for length in LENGTHS:
        messages, embedder.timed = history(length), False
        with Engine(":memory:", embedder=embedder, background=False) as engine:
            chat = engine.session("chat")
            chat.extend(messages)
            engine.wait()
            calls = {"Moorline": lambda question, chat=chat: chat.context(question, budget=2000)}
            for name, kind in PEERS.items():
                if length <= LONGEST_FOR_PEERS.get(name, length):
                    calls[name] = kind(lines_of(messages), embedder).ranked
            embedder.timed = True
            for name, taken in in_rounds(calls, asked).items():
                times[name][length] = taken
            engine.delete(chat)
    rows = {
        name: [p50_p95(taken[length]) if length in taken else "not run" for length in LENGTHS]
        for name, taken in times.items()
    }
    print_table(["ms, p50 / p95", *(f"{length:,} turns" for length in LENGTHS)], rows)
    series = {
        name: [(n, p95) for n, each in taken.items() if (p95 := percentile(each, 95)) < PLOTTED_MS]
        for name, taken in times.items()
    }
    title = "Latency against history length"
    chart = line_chart(title, series, x_label="turns", y_label="p95, ms", log_x=True)
    (plots / "latency.svg").write_text(chart)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of recall case files")
    parser.add_argument("--only", choices=("evidence", "latency"))
    parser.add_argument("--plots", type=Path, default=Path("docs/images"))
    options, embedder = parser.parse_args(), Rehearsed()
    options.plots.mkdir(parents=True, exist_ok=True)
    if options.only != "latency":
        evidence(options.data, embedder, options.plots)
    if options.only != "evidence":
        latency(embedder, options.plots)


if __name__ == "__main__":
    main()
