"""What every evaluation does: make a session to work in, and read a prompt independently."""

import math
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from moorline.engine import Engine
from moorline.graph.node import new_id
from moorline.session import Session
from moorline.text.tokens import o200k
from moorline.wire import MESSAGE_OVERHEAD, Message, message_tokens, text_of

_ROUNDS = 10


@contextmanager
def scratch_owner(engine: Engine) -> Iterator[str]:
    """An owner whose sessions nobody else sees, and which are erased afterwards."""
    owner = f"eval-{new_id()}"
    try:
        yield owner
    finally:
        engine.delete_owner(owner)


@contextmanager
def loaded(engine: Engine, history: Iterable[Message]) -> Iterator[Session]:
    """A fresh session with this history, and its background work done."""
    with scratch_owner(engine) as owner:
        chat = engine.session("case", owner=owner)
        chat.extend(history)
        engine.wait()
        yield chat


def letters(text: str) -> str:
    """Letters and digits only, so that layout, width and case do not count."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def letters_in(messages: Iterable[Message]) -> str:
    return "".join(letters(text_of(message)) for message in messages)


def tokens_in(messages: Iterable[Message]) -> int:
    """The o200k tokens of what messages say, whatever tokenizer the engine counts with."""
    said = ({key: value for key, value in m.items() if key != "at"} for m in messages)
    return sum(message_tokens(message, o200k) - MESSAGE_OVERHEAD for message in said)


def last_rounds(history: Sequence[Message]) -> Sequence[Message]:
    """The usual sliding window. A round opens with a user's message."""
    openings = [index for index, message in enumerate(history) if message["role"] == "user"]
    return history[openings[-_ROUNDS] :] if len(openings) > _ROUNDS else history


def percentile(values: Iterable[float], percent: float) -> float:
    """By nearest rank, so it is always one of the values."""
    ordered = sorted(values)
    return ordered[max(math.ceil(len(ordered) * percent / 100) - 1, 0)]
