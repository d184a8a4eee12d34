"""Background work: how long one owner waits for another's, and its cost as facts accumulate.

uv run python -m benchmarks.background [waits | facts [FACTS ...]]
"""

import gc
import hashlib
import random
import sys
import time
from collections.abc import Callable, Iterator
from itertools import islice
from statistics import mean, median

from benchmarks.tables import figure, print_table
from moorline import Engine

FACTS = (100, 1_900, 19_000)
TURNS = 100
PATIENCE = 300
STATEMENTS = (
    "I'm allergic to {0}.",
    "I love {0} {1}.",
    "Never use {0} with {1}.",
    "Remember that the {0} report goes to {1}.",
)
REMARKS = (
    "How does {0} compare with {1}?",
    "My budget is now ${2}.",
    "I paid {2} euros for the {0}.",
)


def exchanges(templates: tuple[str, ...], seed: int) -> Iterator[list[dict[str, str]]]:
    """About things with invented names, so that few statements repeat or replace another."""
    rng = random.Random(seed)
    while True:
        names = [
            "".join(rng.choice("bdfgklmnprtvz") + rng.choice("aiou") for _ in range(4))
            for _ in range(2)
        ]
        text = rng.choice(templates).format(*names, rng.randrange(100, 9999))
        yield [{"role": "user", "content": text}, {"role": "assistant", "content": "Noted."}]


def cost_of_a_turn(facts: int) -> list[str]:
    with Engine(":memory:", embedder="none", background=False) as engine:
        chat = engine.session("chat")
        chat.extend(m for exchange in islice(exchanges(STATEMENTS, 1), facts) for m in exchange)
        engine.wait()
        held, spent = len(chat.memory.facts()), []
        gc.collect()  # Or one of the turns would pay for the import.
        for exchange in islice(exchanges(STATEMENTS + REMARKS, 2), TURNS):
            chat.extend(exchange)
            began = time.process_time()
            engine.runtime.worker.catch_up(chat.id, PATIENCE)
            spent.append(1000 * (time.process_time() - began))
        kept = [(fact.text, fact.standing) for fact in chat.memory.facts(history=True)]
    digest = hashlib.sha256(repr(kept).encode()).hexdigest()[:8]
    return [f"{held:,}", figure(median(spent)), figure(mean(spent)), digest]


def log_text() -> str:
    rng = random.Random(3)
    lines = (
        f"2025-03-03 09:{n // 60 % 60:02}:{n % 60:02} INFO worker-{rng.randrange(32)} finished "
        f"job {rng.randrange(10**6)} in {rng.randrange(900)} ms."
        for n in range(20_000)
    )
    return "\n".join(lines)[: 2**20]


def many_sessions(engine: Engine) -> None:
    talk = exchanges(STATEMENTS, 4)
    for number in range(1000):
        chat = engine.session(f"chat {number}", owner="busy")
        chat.extend(message for exchange in islice(talk, 5) for message in exchange)


LOADS: dict[str, Callable[[Engine], object]] = {
    "nothing": lambda engine: None,
    "a 1 MB log as a message": lambda engine: engine.session("log", owner="busy").add(
        "user", f"Help me find the fault. I need it by Friday.\n{log_text()}"
    ),
    "a 1 MB log as a document": lambda engine: engine.knowledge("logs", owner="busy").add_document(
        "app.log", log_text()
    ),
    "1,000 sessions of 10 messages": many_sessions,
}


def waits_behind(load: Callable[[Engine], object]) -> list[str]:
    """The longest of ten waits for a fact, from when its message is stored."""
    with Engine(":memory:", background=False) as engine:
        engine.session("warm").add("user", "I live in Oslo.")
        engine.wait()
        load(engine)
        engine.runtime.worker.start()
        waits = []
        for number in range(10):
            time.sleep(0.3)
            chat = engine.session(f"chat {number}", owner="other")
            chat.add("user", "I'm allergic to peanuts.")
            began, cpu = time.monotonic(), time.process_time()
            while not chat.memory.facts() and time.monotonic() < began + PATIENCE:
                time.sleep(0.05)
            waits.append((time.monotonic() - began, time.process_time() - cpu))
    return [f"{seconds:.1f}" for seconds in max(waits)]


def main(part: str = "", *sizes: str) -> None:
    if part != "facts":
        rows = {name: waits_behind(load) for name, load in LOADS.items()}
        print_table(["Another owner has added", "Longest wait, s", "CPU meanwhile, s"], rows)
    if part != "waits":
        rows = {f"{size:,}": cost_of_a_turn(size) for size in map(int, sizes or FACTS)}
        print_table(
            ["Statements", "Facts", "Median CPU a turn, ms", "Mean", "Digest of the facts"], rows
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
