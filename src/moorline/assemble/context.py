"""An assembled prompt, and its trace: why each thing is in it or out of it, at what cost."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from moorline.assemble.pieces import Layout, Piece, Span, bare
from moorline.assemble.render import source_of, text_of_piece, wording_of
from moorline.assemble.wording import ENGLISH
from moorline.errors import NotFoundError
from moorline.graph.node import Cut, Node
from moorline.graph.visibility import View
from moorline.phrases.phrase import Phrase
from moorline.phrases.problems import Problem
from moorline.phrases.reasons import Reason
from moorline.wire import Message, text_of

if TYPE_CHECKING:
    from moorline.drift import Drift

_PREVIEW_CHARACTERS = 200


@dataclass(frozen=True, slots=True, kw_only=True)
class TraceItem:
    node: str | None = None
    """None for what is no stored node: a new question, tools, the caller's text, framing."""
    session: str | None = None
    """Set when the node is in another session or a knowledge base."""
    source: str
    layer: str | None = None
    included: bool
    tokens: int = 0
    score: float | None = None
    why: Phrase
    spans: tuple[Span, ...] | None = None
    """The parts of the node's text that were sent, if not all of it."""
    citation: int | None = None
    version: int | None = None
    preview: str = ""

    def to_dict(self) -> dict[str, Any]:
        """As JSON data, where `why` is the English text and `reason` its code and arguments."""
        fields = {name: getattr(self, name) for name in self.__slots__}
        return fields | {"reason": self.why.to_dict()}


@dataclass(frozen=True)
class Trace:
    """The included items' tokens add up to `tokens`."""

    policy: str
    budget: int
    tokens: int
    fixed: int
    """The tokens that the budget does not cover."""
    given: dict[str, int]
    """The sizes of the caller's system prompt and tools."""
    history_tokens: int
    """What sending the whole path would have taken."""
    notes: Sequence[Phrase]
    rewrite: str
    """What a follow-up was taken to be about, for retrieval only."""
    layout: Layout = field(repr=False)
    refused: Sequence[Piece] = field(default=(), repr=False)
    view: View | None = field(default=None, repr=False)

    @property
    def left(self) -> int:
        """How many tokens of the budget are unspent."""
        return self.budget - (self.tokens - self.fixed)

    @cached_property
    def items(self) -> list[TraceItem]:
        """What is in, in the prompt's order, then the nearest misses."""
        items = [
            TraceItem(
                source=source,
                layer="fixed",
                included=True,
                tokens=tokens,
                why=Reason.GIVEN(),
                preview=_preview(" ".join(map(text_of, self.layout.system)) * (source == "system")),
            )
            for source, tokens in self.given.items()
        ]
        items += [self._item(piece, True) for piece in self.layout.pieces]
        framing = self.tokens - sum(item.tokens for item in items)
        why = Reason.FRAMING()
        items.append(
            TraceItem(source="framing", layer="framing", included=True, tokens=framing, why=why)
        )
        return items + [self._item(piece, False) for piece in self.refused]

    @property
    def layers(self) -> dict[str, int]:
        """The tokens that each layer takes."""
        totals: Counter[str] = Counter()
        for item in self.items:
            if item.included and item.layer:
                totals[item.layer] += item.tokens
        return dict(totals)

    def explain(self, node_id: str) -> TraceItem:
        """Why a node is in the prompt or out of it. This answers for any node of the session."""
        if item := next((item for item in self.items if item.node == node_id), None):
            return item
        if not self.view:
            raise NotFoundError(Problem.NO_SUCH_NODE(id=node_id[:40]))
        node = self.view.path.graph[node_id]
        return TraceItem(
            node=node.id,
            source=source_of(Piece("recall", node, "material", Reason.RELEVANT()), ENGLISH),
            included=False,
            why=self._why_out(node, self.view),
            version=node.version,
            preview=_preview(node.content),
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the trace as JSON data, as the REST API gives it."""
        names = (
            "policy",
            "budget",
            "tokens",
            "fixed",
            "left",
            "history_tokens",
            "layers",
            "rewrite",
        )
        summary = {name: getattr(self, name) for name in names}
        items = [item.to_dict() for item in self.items]
        notes = {"notes": list(self.notes), "note_reasons": [n.to_dict() for n in self.notes]}
        return summary | notes | {"items": items}

    def _item(self, piece: Piece, included: bool) -> TraceItem:
        node, words = piece.node, wording_of(self.layout)
        return TraceItem(
            node=node.id if node.seq >= 0 else None,
            session=piece.session or None,
            source=node.metadata.get("type", "memory")
            if node.kind == "memory"
            else source_of(piece, words),
            layer=piece.layer,
            included=included,
            tokens=piece.tokens or (0 if included else node.tokens),
            score=piece.score and round(piece.score, 4),
            why=piece.hit.why if piece.hit and piece.why == Reason.RELEVANT() else piece.why,
            spans=piece.spans,
            citation=piece.citation if included else None,
            version=node.version,
            preview=_preview(text_of_piece(piece, words)),
        )

    def _why_out(self, node: Node, view: View) -> Phrase:
        if node.deleted:
            return Reason.DELETED()
        if node.state == "muted":
            return Reason.MUTED()
        if not view.sees(node):
            return {
                "message": Reason.OFF_THE_PATH(),
                "memory": Reason.SOURCE_NOT_VISIBLE(),
            }.get(node.kind, Reason.OTHER_BRANCH())
        if memory := view.around.memories.get(node.id):
            if memory.superseded_by:
                return Reason.SUPERSEDED()
            if memory.status != "active":
                return Reason.MARKED(status=memory.status)
            if memory not in view.around.standing[memory.type]:
                return Reason.DISPLACED()
            if any(piece.node in memory.stated_in for piece in self.layout.pieces):
                return Reason.SOURCE_SENT()
        if not node.content.strip():
            return Reason.NO_TEXT()
        text = bare(node.content)
        if text and any(text in p.node.content and p.spans is None for p in self.layout.pieces):
            return Reason.TEXT_SENT()
        if memory:
            return Reason.LAYER_FULL_OR_OFF()
        if node.kind == "message":
            return Reason.TURN_NOT_RELEVANT()
        return Reason.PASSAGE_NOT_RELEVANT()


def _preview(text: str) -> str:
    return " ".join(text[:_PREVIEW_CHARACTERS].split())


@dataclass(frozen=True)
class Context:
    messages: list[Message]
    """OpenAI-style dicts, ready to send."""
    trace: Trace = field(repr=False)
    cut: Cut | None = field(default=None, repr=False)
    verdict: "Drift | Callable[[], Drift] | None" = field(default=None, repr=False, compare=False)
    """What `drift` gives, or a way to work it out if the prompt did not need it."""
    placeholders: dict[str, str] = field(default_factory=dict, repr=False)
    """Where sensitive values are kept from the model: what each placeholder stands for."""

    @property
    def tokens(self) -> int:
        """The size of the whole request, tools included."""
        return self.trace.tokens

    @property
    def intact(self) -> bool:
        """Whether this is the whole path, with nothing added, shortened or left out."""
        return self.trace.layout.intact

    @cached_property
    def drift(self) -> "Drift":
        """Whether the question stays on the topic, opens a new one or goes back to an earlier."""
        from moorline.drift import Drift

        verdict = self.verdict or Drift("stay", 0, reason="it was not recorded")
        return verdict() if callable(verdict) else verdict
