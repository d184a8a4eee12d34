"""The window: the turns that are sent as messages of their own, and where they start."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from moorline.assemble.draft import Draft, ends, fair_shares
from moorline.assemble.frame import Frame
from moorline.assemble.pieces import Piece
from moorline.assemble.policy import Demand, Policy
from moorline.assemble.render import deliverable
from moorline.graph.graph import Path, Seqs, Voice
from moorline.graph.node import Node
from moorline.graph.topics import topics_of
from moorline.phrases.phrase import Phrase
from moorline.phrases.reasons import Reason
from moorline.wire import calls_of

if TYPE_CHECKING:
    from moorline.drift import Drift

_STUB_TOKENS = 40
"""A stubbed result with its ids. Results no larger than this are never stubbed."""
_EXCHANGE_SHARE_IN_LOOP = 0.4
CONFIDENT = 0.75
"""A shift with a lower score may be a false alarm, so the last exchanges stay if there is room."""
_FOLLOW_UP_ROUNDS = 3
_LEAST_SHARE_AFTER_SHIFT = 0.15
_SHARE_IN_DOUBT = 0.3
_TOKENS_AFTER_SHIFT = 800
"""Of a topic that is resumed, Recall brings whatever else bears on the question."""
_CUT_LOOKBACK = 64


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


@dataclass(frozen=True, slots=True)
class WindowPlan:
    window: Window
    start: int
    demand: Demand
    why: Phrase
    keeps_from: int
    """The turns from this start stay, whatever Recall asks for."""
    uncut: bool = False
    """It reaches as far back as the policy and the user's choice of topic allow."""
    covers_path: bool = False
    shifted: bool = False
    opens_topic: bool = False
    """Any turns before the question are then kept for this prompt only."""
    cut_holder: Node | None = None
    """The reply whose cut still holds."""
    cached: bool = False
    """Earlier prompts were sent, so shortening the window would spoil a provider's cache."""

    @property
    def depths(self) -> Seqs:
        return self.window.depths[self.start :]

    @property
    def kept(self) -> Seqs:
        return self.window.depths[self.keeps_from :]

    def cut_depth(self, frame: Frame, sent: Sequence[Node]) -> int:
        """Where the next prompt's window starts. One that was shortened for a turn grows back."""
        if self.opens_topic or not len(self.depths):
            return max(frame.asked_at, 0)
        if self.cached or not sent:
            return int(self.depths[0])
        return min(map(frame.path.graph.depth, sent))


def uncut_window(frame: Frame, policy: Policy) -> WindowPlan:
    """The whole path, back to where the user last chose a topic."""
    history = frame.history
    depths = np.arange(len(history))
    if chosen := frame.chosen_topic:
        depths = topics_of(history).depths(chosen.topic)
    elif opening := history.last_among(history.graph.chosen_shifts):
        assert opening.shift
        since = history.graph.depth(opening)
        earlier = topics_of(history.until(since)).depths(opening.shift.topic)
        depths = np.concatenate((earlier, depths[since:]))
    window = Window(frame, depths)
    start = window.rounds_back(policy.window_rounds)
    cost = window.cost(start)
    covers_path = not start and len(depths) == len(history)
    why = Reason.ALL_FITS() if covers_path else Reason.CURRENT_TOPIC()
    return WindowPlan(window, start, Demand(cost, cost), why, start, True, covers_path)


def cut_window(
    frame: Frame,
    policy: Policy,
    everything: Window,
    drift: "Drift | None",
    budget: int,
    asked: int,
) -> WindowPlan:
    """The current topic, from a start that changes seldom.

    `everything` is the window that `uncut_window` planned, and `asked` is `Budget.asked`.
    """
    share = policy.share("window")
    most = share.most(budget) if share else 0
    if drift and drift.shifted:
        return _after_shift(frame, policy, everything, drift, budget, most)

    holder = _last_reply_with_cut(frame.path)
    window = Window(frame, _current_topic(frame, policy, everything, holder))
    most = max(most, window.loop_cost if share else 0)
    floor = window.rounds_back(_FOLLOW_UP_ROUNDS)
    if window.cost(floor, stubbed=True) > budget // 2:
        floor = window.rounds_back(1)
    start = window.fitting(min(most, budget), batched=True)
    if holder and holder.cut and holder.cut.budget == asked:
        stored = window.at_depth(holder.cut.start)
        start = stored if window.cost(stored, stubbed=True) <= most else max(start, stored)
    limit = window.rounds_back(policy.window_rounds)
    start, floor = max(min(start, floor), limit), max(floor, limit)
    same = holder and holder.cut and window.depths[start : start + 1].tolist() == [holder.cut.start]
    floor = floor if policy.evict != "never" else start
    # "Make it shorter" needs the whole of a long answer more than it needs Recall's weak hits.
    last_exchange = window.cost(max(start, window.rounds_back(1)))
    past_share = last_exchange if last_exchange <= budget else window.loop_cost
    demand = Demand(window.cost(floor), window.cost(start), past_share)
    floor = floor if demand.need <= budget // 2 else len(window.depths)
    why = Reason.CURRENT_TOPIC()
    return WindowPlan(
        window, start, demand, why, floor, cut_holder=holder if same else None, cached=bool(holder)
    )


def _current_topic(frame: Frame, policy: Policy, everything: Window, holder: Node | None) -> Seqs:
    history = frame.history
    if policy.evict == "never" or frame.chosen_topic:
        return everything.depths[everything.depths < frame.asked_at]
    topics = topics_of(history)
    depths, shift = topics.depths(topics.current), topics.latest_shift and topics.latest_shift.shift
    acted_on = holder and holder.cut and len(depths) and holder.cut.start >= depths[0]
    if not shift or shift.chosen or policy.evict == "on_shift":
        return depths
    if acted_on and shift.score >= CONFIDENT:
        return depths
    # The shift is only a guess, and a follow-up must find the exchanges that it follows.
    return _with_last_exchanges(frame, everything, depths, _FOLLOW_UP_ROUNDS)


def _after_shift(
    frame: Frame, policy: Policy, everything: Window, drift: "Drift", budget: int, most: int
) -> WindowPlan:
    depths = topics_of(frame.history).depths(drift.topic)
    why = Reason.RESUMED_TOPIC() if drift.topic else Reason.DOUBTFUL_SHIFT()
    if drift.score < CONFIDENT and policy.evict != "on_shift":
        depths = _with_last_exchanges(
            frame, everything, depths, 1 if drift.topic else _FOLLOW_UP_ROUNDS
        )
    window = Window(frame, depths)
    most = min(most, _TOKENS_AFTER_SHIFT, budget if drift.topic else int(budget * _SHARE_IN_DOUBT))
    last_exchange = window.rounds_back(1)
    start = min(window.fitting(most + window.loop_cost), last_exchange)
    start = max(start, window.rounds_back(policy.window_rounds))
    earlier = window.cost(last_exchange) - window.loop_cost
    need = window.loop_cost + min(earlier, int(budget * _LEAST_SHARE_AFTER_SHIFT))
    want = max(need, min(window.cost(start), most + window.loop_cost))
    return WindowPlan(
        window,
        start,
        Demand(need, want, window.loop_cost),
        why,
        len(window.depths),
        shifted=True,
        opens_topic=not drift.topic,
    )


def _with_last_exchanges(frame: Frame, everything: Window, depths: Seqs, rounds: int) -> Seqs:
    recent = everything.depths[everything.rounds_back(rounds) :]
    return np.union1d(depths, recent[recent < frame.asked_at])


def _last_reply_with_cut(path: Path) -> Node | None:
    return next((node for node in islice(path.backwards(), _CUT_LOOKBACK) if node.cut), None)
