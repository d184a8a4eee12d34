"""A prompt before it is rendered: which parts of which nodes go where."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from moorline.assemble.policy import Layer
from moorline.graph.node import Node
from moorline.phrases.phrase import Phrase
from moorline.phrases.reasons import Reason
from moorline.wire import MESSAGE_OVERHEAD, REPLY_OVERHEAD, Message

if TYPE_CHECKING:
    from moorline.recall import Hit

Span: TypeAlias = tuple[int, int]
Place: TypeAlias = Literal["system", "turns", "material"]
"""In the leading system message, as a message of its own, or quoted beside the question."""


@dataclass(slots=True)
class Piece:
    layer: Layer | Literal["fixed"]
    node: Node
    place: Place
    why: Phrase
    spans: tuple[Span, ...] | None = None
    """The parts of the node's text that are sent: None for all of it, empty for a stub."""
    session: str = ""
    score: float | None = None
    outdated: bool = False
    coverage: tuple[int, int] | None = None
    """Makes it a document's outline: the percentage of the text that follows, and its lines."""
    citation: int | None = None
    tokens: int = 0
    hit: "Hit | None" = None
    text: str = ""
    """What is quoted, kept from measuring it."""


@dataclass(slots=True)
class Layout:
    """Everything that rendering reads."""

    listed: list[Piece] = field(default_factory=list)
    whole_path: Sequence[Node] = ()
    """Every message of the path, if they all go as they came. Only the Fixed layer is `listed`."""
    system: Sequence[Message] = ()
    tools: Sequence[dict[str, Any]] = ()
    question: Node | None = None
    reminder: str = ""
    chinese: bool = False
    intact: bool = True
    """Nothing before the newest message was added, changed or left out."""
    verbatim: bool = False

    @property
    def pieces(self) -> list[Piece]:
        """In the order in which they are read."""
        if not self.whole_path:
            return self.listed
        fixed = {piece.node.seq: piece for piece in self.listed}
        return [
            fixed.get(node.seq)
            or Piece("window", node, "turns", Reason.ALL_FITS(), tokens=node.tokens)
            for node in self.whole_path
        ]

    def tokens_before_turns(self, given: Mapping[str, int]) -> int:
        """What the request takes with no turn in it, from its system prompt's and tools' sizes."""
        return sum(given.values()) + MESSAGE_OVERHEAD * len(self.system) + REPLY_OVERHEAD

    @property
    def only_whole_turns(self) -> bool:
        """Whether nothing is quoted, excerpted or stubbed."""
        return not self.reminder and all(
            p.place == "turns" and p.spans is None for p in self.listed
        )


def bare(text: str) -> str:
    """As a memory quotes it, without the closing stop."""
    return text.strip().rstrip(".。!！")
