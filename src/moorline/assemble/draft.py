"""A prompt being packed: what it holds so far, what that costs, and what was turned away."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence

from moorline.assemble.pieces import Layout, Piece, Span, bare
from moorline.assemble.render import label_of, measure_turn, section_of, text_of_piece, wording_of
from moorline.graph.memories import Memory
from moorline.graph.node import Node
from moorline.phrases.phrase import Phrase
from moorline.phrases.reasons import Reason
from moorline.text.tokens import Tokenizer, fitting_length
from moorline.wire import MESSAGE_OVERHEAD

SECTION_TOKENS = 16
"""About what a heading and its fence cost."""
_FENCES = "```\n.\n```\n\n"
_DATE_TOKENS = 8
LEAST_TOKENS = 32
"""An excerpt smaller than this, with its label and marker, would say nothing."""
_MARKER_TOKENS = 16


class Draft:
    """Costs are estimates, piece by piece. The rendered prompt is counted afterwards."""

    def __init__(
        self, count: Tokenizer, fixed: Layout, corrections: Mapping[str, Sequence[Memory]]
    ) -> None:
        self.count = count
        self.words = wording_of(fixed)
        self.pieces: list[Piece] = []
        self.refused: list[Piece] = []
        self.spent = 0
        self.spent_on: Counter[str] = Counter()
        self._corrections = corrections
        self._whole: set[tuple[str, str]] = set()
        self._texts: set[str] = set()
        self._spans: defaultdict[tuple[str, str], list[Span]] = defaultdict(list)
        self._quoted: defaultdict[str, str] = defaultdict(str)
        self._headings: set[Hashable] = set()
        for piece in fixed.listed:
            self._register(piece)

    def holds(self, node: Node, session: str = "") -> bool:
        """Whether all of the node's text is in the prompt already, under any node's name."""
        return (session, node.id) in self._whole or node.content.strip() in self._texts

    def states(self, memory: Memory, session: str = "") -> bool:
        return self.holds(memory.node, session) or any(
            (session, source.id) in self._whole or memory.text in self._quoted.get(source.id, "")
            for source in memory.stated_in
        )

    def holds_part(self, piece: Piece) -> bool:
        """Whether a passage is in the prompt already, alone or within an excerpt."""
        sent = self._spans.get((piece.session, piece.node.id), ())
        wanted = piece.spans or ()
        return any(start <= first and last <= end for first, last in wanted for start, end in sent)

    def put(
        self, piece: Piece, until: int | None = None, corrections: Sequence[Memory] = ()
    ) -> bool:
        """Add a piece, with what corrects it, if the total then stays within `until`."""
        if not piece.session:
            corrections = self._corrections.get(piece.node.id, ())
        piece.outdated = bool(corrections)
        why = Reason.CORRECTION()
        pieces = [piece] + [
            Piece("facts", memory.node, "material", why, session=piece.session)
            for memory in corrections
            if not self.states(memory, piece.session)
        ]
        headings = {key: cost for each in pieces for key, cost in self._new_headings(each)}
        cost = sum(map(self._measure, pieces)) + sum(headings.values())
        if until is not None and self.spent + cost > until:
            return False
        self.spent += cost
        self.spent_on[piece.layer] += cost
        self._headings.update(headings)
        for each in pieces:
            self._register(each)
        return True

    def put_excerpt(self, piece: Piece, until: int) -> bool:
        """Add as much of the piece's text as fits."""
        start, end = piece.spans[0] if piece.spans else (0, len(piece.node.content))
        piece.spans = ((start, end),)
        framing = sum(cost for _, cost in self._new_headings(piece))
        room = until - self.spent - framing - self.count(label_of(piece, self.words))
        spans = ends(piece.node.content[start:end], room, self.count)
        if not spans:
            return False
        piece.spans = tuple((start + first, start + last) for first, last in spans)
        if piece.spans == ((0, len(piece.node.content)),):
            piece.spans = None
        else:
            piece.why = Reason.EXCERPTED(reason=piece.why)
        return self.put(piece, until)

    def drop_weakest(self, tokens: int) -> bool:
        """Take back the last recalled pieces, to free `tokens`. False if that is not enough."""
        while tokens > 0 and self.pieces and self.pieces[-1].hit:
            tokens -= self.pieces[-1].tokens + 2
            self.refuse(self.pieces.pop(), Reason.OUTRANKED())
        return tokens <= 0

    def refuse(self, piece: Piece, why: Phrase) -> None:
        piece.why = why
        self.refused.append(piece)

    def note_quoted(self, memory: Memory) -> None:
        """A memory may repeat a narrower one, or all of a short source. Those then stay out."""
        for source in memory.sources:
            self._quoted[source.id] += f"{memory.text}\n"
            if bare(source.content) in memory.text:
                self._whole.add(("", source.id))

    def _register(self, piece: Piece) -> None:
        self.pieces.append(piece)
        if piece.spans is None and piece.coverage is None:
            self._whole.add((piece.session, piece.node.id))
            if text := piece.node.content.strip():
                self._texts.add(text)
        else:
            self._spans[piece.session, piece.node.id] += piece.spans or ()

    def _new_headings(self, piece: Piece) -> list[tuple[Hashable, int]]:
        if piece.place == "turns":
            return []
        name = section_of(piece)
        needed: list[tuple[Hashable, int]] = []
        if (piece.place, name) not in self._headings:
            lead = self.words.dated_question.format(date=piece.node.at.date())
            needed += [
                ((piece.place, name), self.count(f"{getattr(self.words, name)}\n{_FENCES}")),
                (piece.place, self.count(lead) if piece.place == "material" else MESSAGE_OVERHEAD),
            ]
        if name == "recall":
            sitting = (piece.node.at.date(), piece.session)
            needed.append((sitting, _DATE_TOKENS + 3 * bool(piece.session)))
        return [(key, cost) for key, cost in needed if key not in self._headings]

    def _measure(self, piece: Piece) -> int:
        """Set the piece's own tokens, and return those together with its framing."""
        node = piece.node
        if piece.place == "turns":
            return measure_turn(piece, self.words, self.count)
        text = piece.text = text_of_piece(piece, self.words)
        counted = len(node.passages) == 1 and text == node.content
        piece.tokens = node.passages[0].tokens if counted else self.count(text)
        own_fence = 6 if node.kind == "code" else 0
        return self.count(f"{label_of(piece, self.words)}{text}\n") + own_fence


def ends(text: str, tokens: int, count: Tokenizer) -> tuple[Span, ...] | None:
    """The opening of a text and, where there is room, its close. None if nothing fits."""
    room = tokens - _MARKER_TOKENS
    for_close = room // 3 if room > 3 * LEAST_TOKENS else 0
    opening = fitting_length(text, room - for_close, count)
    if not opening:
        return None
    backwards = text[opening:][-16 * for_close :][::-1] if for_close else ""
    close = fitting_length(backwards, for_close, lambda part: count(part[::-1]))
    if opening + close >= len(text):
        return ((0, len(text)),)
    return ((0, opening), (len(text) - close, len(text))) if close else ((0, opening),)


def fair_shares(sizes: Sequence[int], tokens: int) -> list[int]:
    """Small ones get all they ask for, and the large ones split the rest evenly."""
    shares = [0] * len(sizes)
    for served, number in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        shares[number] = min(sizes[number], max(tokens, 0) // (len(sizes) - served))
        tokens -= shares[number]
    return shares
