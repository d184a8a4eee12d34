"""The window: the turns that are sent as messages of their own."""

import numpy as np

from moorline.assemble.draft import Draft
from moorline.assemble.excerpts import ends, fair_shares
from moorline.assemble.frame import Frame
from moorline.assemble.pieces import Piece
from moorline.assemble.turns import deliverable
from moorline.graph.graph import Seqs, Voice
from moorline.phrases.phrase import Phrase
from moorline.phrases.reasons import Reason
from moorline.wire import calls_of

_STUB_TOKENS = 40
"""A stubbed result with its ids. Results no larger than this are never stubbed."""
_EXCHANGE_SHARE_IN_LOOP = 0.4


class Window:
    """Candidate turns, oldest first. A start is an index into them."""

    def __init__(self, frame: Frame, depths: Seqs) -> None:
        """`depths` are the turns before the question. The tool loop after it always belongs."""
        path = self._path = frame.path
        loop = np.arange(frame.asked_at + 1, len(path))
        if frame.newest:
            loop = loop[loop < path.graph.depth(frame.newest[0])]
        depths = np.concatenate((depths, loop))
        sizes = path.sizes()
        self.depths = depths = depths[(sizes[depths] > 0) & ~path.said_by(Voice.SYSTEM)[depths]]
        self._loop_start = int(depths.searchsorted(frame.asked_at))
        self._full, results = sizes[depths], path.said_by(Voice.TOOL)[depths]
        lean = np.where(results, np.minimum(self._full, _STUB_TOKENS), self._full)
        self._lean_before = np.concatenate(([0], np.cumsum(lean)))
        self._saved_before = np.concatenate(([0], np.cumsum(self._full - lean)))
        self._rounds = np.flatnonzero(path.said_by(Voice.USER)[depths])
        in_loop = self._loop_start + np.flatnonzero(~results[self._loop_start :])
        self._starts = np.concatenate(([0], self._rounds, in_loop, [len(depths)]))

    def cost(self, start: int, stubbed: bool = False) -> int:
        lean = self._lean_before[-1] - self._lean_before[start]
        return int(lean if stubbed else lean + self._saved_before[-1] - self._saved_before[start])

    @property
    def loop_cost(self) -> int:
        return self.cost(self._loop_start)

    def rounds_back(self, rounds: int | None) -> int:
        """The start that keeps so many exchanges before the question."""
        return int(self._rounds[-rounds]) if rounds and rounds <= len(self._rounds) else 0

    def at_depth(self, depth: int) -> int:
        return self._start_from(int(self.depths.searchsorted(depth)))

    def fitting(self, tokens: int, batched: bool = False) -> int:
        """The earliest start that fits once results are stubbed.

        `batched` moves it in large steps that depend only on the turns behind it, so that a
        growing path keeps one start for many turns and a provider's cache keeps hitting.
        """
        excess = _rounded_up(self.cost(0, stubbed=True) - tokens, tokens // 2 if batched else 0)
        return self._start_from(int(self._lean_before.searchsorted(excess)))

    def fill(self, draft: Draft, start: int, tokens: int, why: Phrase) -> None:
        """Send the turns from `start`, or as many of the newest as fit."""
        last_exchange = max(start, self.rounds_back(1))
        start = max(start, self.fitting(tokens))
        pieces: list[Piece] = []
        if last_exchange < self._loop_start and start > last_exchange:
            least = int(tokens * _EXCHANGE_SHARE_IN_LOOP)
            room = max(tokens - self.cost(self._loop_start, stubbed=True), least)
            pieces, used = self._shortened_exchange(draft, last_exchange, room)
            tokens -= used
            start = max(self._loop_start, self.fitting(tokens))
        pieces += self._turns(start, tokens, why)
        # Newest first, so that a correction is in place before the statement that it corrects.
        for piece in reversed(pieces):
            draft.put(piece)

    def _turns(self, start: int, tokens: int, why: Phrase) -> list[Piece]:
        slack = tokens - self.cost(start, stubbed=True)
        stubbed_until = start
        if self.cost(start) > tokens:
            to_save = _rounded_up(int(self._saved_before[-1]) - slack, tokens // 4)
            stubbed_until = int(self._saved_before.searchsorted(to_save))
        stubs = start + np.flatnonzero(np.diff(self._saved_before[start : stubbed_until + 1]))
        stubbed = set(self._path.seqs[self.depths[stubs]].tolist())
        nodes = self._path.graph.select(self._path.seqs[self.depths[start:]].tolist())
        return [
            Piece("window", node, "turns", Reason.STUBBED(), ())
            if node.seq in stubbed
            else Piece("window", node, "turns", why)
            for node in deliverable(nodes)
        ]

    def _shortened_exchange(self, draft: Draft, start: int, tokens: int) -> tuple[list[Piece], int]:
        """The last question and its final answer, without the calls between them."""
        depths = self.depths.take([start, self._loop_start - 1])
        nodes = self._path.graph.select(set(self._path.seqs[depths].tolist()))
        nodes = [node for node in deliverable(nodes) if not calls_of(node.message)]
        shares = fair_shares([node.tokens for node in nodes], tokens)
        pieces = []
        for node, share in zip(nodes, shares, strict=True):
            if share == node.tokens:
                pieces.append(Piece("window", node, "turns", Reason.LAST_EXCHANGE()))
            elif spans := ends(node.content, share, draft.count):
                pieces.append(
                    Piece("window", node, "turns", Reason.LAST_EXCHANGE_EXCERPTED(), spans)
                )
        return pieces, sum(shares)

    def _start_from(self, index: int) -> int:
        return int(self._starts[self._starts.searchsorted(min(index, len(self.depths)))])


def _rounded_up(tokens: int, batch: int) -> int:
    # A power of two, so that small changes in the room do not move the grid.
    step = 1 << max(batch.bit_length() - 1, 0)
    return -(-tokens // step) * step
