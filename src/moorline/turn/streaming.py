"""A reply as it arrives."""

import threading
from collections.abc import Generator
from contextlib import closing
from typing import Self

from moorline.llm import Stream
from moorline.text.placeholders import Restorer
from moorline.turn.exchange import Exchange
from moorline.turn.reply import Reply


class ReplyStream:
    """Iterate for the text. However it ends, what arrived is stored and becomes `reply`."""

    def __init__(self, exchange: Exchange, stream: Stream) -> None:
        self.question, self.context = exchange.question, exchange.context
        self._exchange, self._stream = exchange, stream
        self._reading = threading.Lock()
        self._stored: list[Reply | None] = []
        # The generator does not refer to this object, so dropping an unread stream closes it.
        self._texts = _relay(exchange, stream, self._stored)
        next(self._texts)

    @property
    def reply(self) -> Reply | None:
        return self._stored[0] if self._stored else None

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        self._exchange.claim()
        with self._reading:
            return next(self._texts)

    def __enter__(self) -> Self:
        self._exchange.claim()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the answer, from any thread."""
        self._stream.close()
        # If another thread is reading, it wakes now and stores the reply.
        if self._reading.acquire(blocking=False):
            try:
                self._texts.close()
            finally:
                self._reading.release()


def _relay(
    exchange: Exchange, stream: Stream, stored: list[Reply | None]
) -> Generator[str, None, None]:
    restorer = Restorer(exchange.context.placeholders)
    with closing(exchange), stream:
        try:
            yield ""
            yield from filter(None, map(restorer.feed, stream))
            yield from filter(None, [restorer.flush()])
        finally:
            stored.append(exchange.finish(stream.completion))
