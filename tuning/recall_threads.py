"""Short labelled exchanges of many kinds, read from recall_threads_*.txt and hidden in a chat."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TypeAlias

Message: TypeAlias = dict[str, str]


class Question(NamedTuple):
    """`earlier` is the message that a follow-up leans on."""

    exchange: int
    earlier: str
    text: str
    need: list[int]


def hide(
    language: str, chat: list[Message], chance: random.Random
) -> tuple[list[Message], list[Question]]:
    """The chat with each exchange put before one of its user turns, and the questions on them."""
    text = Path(__file__).with_name(f"recall_threads_{language}.txt").read_text("utf-8")
    exchanges = text.split("\n\n")[1:]
    openings = [n for n, message in enumerate(chat) if message["role"] == "user"]
    messages: list[Message] = []
    questions: list[Question] = []
    done = 0
    for at, number in sorted((chance.choice(openings), n) for n in range(len(exchanges))):
        messages += chat[done:at]
        done, first = at, len(messages)
        for head, said in _lines(exchanges[number]):
            if head.startswith("?"):
                earlier, _, question = said.rpartition(" >> ")
                need = [first + int(turn) for turn in head.split()[1:]]
                questions.append(Question(number, earlier, question, need))
            else:
                role, _, name = head.partition("/")
                messages.append(chat[at] | {"role": role, "name": name, "content": said})
    return messages + chat[done:], questions


def _lines(exchange: str) -> Iterator[tuple[str, str]]:
    for line in exchange.splitlines():
        head, _, said = line.partition(": ")
        yield head, said.replace("\\n", "\n")
