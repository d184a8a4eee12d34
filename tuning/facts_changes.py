"""Measure how facts follow a change of mind, on the conversations in facts_changes.txt.

    uv run python -m tuning.facts_changes

It lists the misses in the half that guides the rules, and gives only totals for the rest.
"""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from moorline import Engine, Session
from moorline.memory.claim import is_chinese
from tuning.facts_examples import labelled

_RIGHT = ("replaced", "kept")


def outcome(chat: Session, engine: Engine, label: str, line: str) -> str:
    values, *said = line.split(" | ")
    old, _, new = (value.strip() for value in values.partition("->"))
    for text in said:
        last = chat.add("assistant" if text.startswith(">") else "user", text.removeprefix(">"))
    engine.wait()
    earlier = [fact for fact in chat.memory.facts(history=True) if fact.sources[-1].id != last.id]
    if not (held := [fact for fact in earlier if old in fact.text]):
        return "never a fact"
    if any(fact.standing for fact in held):
        return "kept" if label == "stands" else "left standing"
    if label == "stands":
        return "lost"
    is_known = not new or any(new in fact.text for fact in chat.memory.facts())
    return "replaced" if is_known else "only retired"


def main() -> None:
    totals: dict[str, Counter[str]] = {}
    with TemporaryDirectory() as folder, Engine(Path(folder, "db"), background=False) as engine:
        for number, (label, line) in enumerate(labelled("facts_changes.txt")):
            chat = engine.session(str(number))
            kind, _, later = label.partition(" ")
            part = later or ("held out" if number % 2 else "guiding")
            result = outcome(chat, engine, kind, line)
            group = f"{part}, {kind}, {'zh' if is_chinese(line) else 'en'}"
            totals.setdefault(group, Counter())[result] += 1
            if part == "guiding" and result not in _RIGHT:
                print(f"{result}: {line}\n    {[fact.text for fact in chat.memory.facts()]}")
    for group, counts in sorted(totals.items()):
        print(f"{group}: {dict(counts.most_common())}")


if __name__ == "__main__":
    main()
