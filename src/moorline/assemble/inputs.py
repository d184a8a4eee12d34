"""What assembly is given. All of it has been looked up, embedded and ranked beforehand."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from moorline.assemble.frame import Frame
from moorline.assemble.pieces import Layout
from moorline.assemble.policy import Policy
from moorline.assemble.window import WindowPlan
from moorline.graph.memories import Memory
from moorline.graph.node import Node
from moorline.graph.visibility import View
from moorline.phrases.phrase import Phrase
from moorline.text.tokens import Tokenizer
from moorline.wire import Message

if TYPE_CHECKING:
    from moorline.drift import Drift
    from moorline.recall import Hit


@dataclass(frozen=True, slots=True)
class Meter:
    """How a prompt is measured. Neither function may have any effect."""

    count: Tokenizer
    masked: Callable[[list[Message]], list[Message]] | None = None
    """Where secrets go as placeholders, the messages in that form, whose size differs."""


class Fixed(NamedTuple):
    """The part of a prompt that never gives way, and that the budget does not cover."""

    layout: Layout
    given: dict[str, int]
    """The sizes of the caller's system prompt and tools."""
    tokens: int


@dataclass(frozen=True, slots=True)
class Budget:
    policy: Policy
    asked: int
    """The budget before the model's window or a document changed it. A new one ends a cut."""
    tokens: int
    """The budget that holds, as the model counts tokens."""
    room: int
    """The same, as our tokenizer counts them."""
    notes: Sequence[Phrase] = ()


class Found(NamedTuple):
    """A passage that a search returned."""

    node: Node
    hit: "Hit"
    session: str = ""
    """Empty for the asker's own."""
    corrections: Sequence[Memory] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Gathered:
    """Everything that may go into one prompt."""

    frame: Frame
    view: View
    fixed: Fixed
    window: WindowPlan
    pins: Sequence[tuple[Node, str]]
    """Each with its session, which is empty unless it is a knowledge base."""
    overview: tuple[Node, str] | None
    """The document that the question is about as a whole, and its session."""
    verbatim: bool
    """If nothing is added or left out, the messages stay exactly as they came."""
    snippets: Sequence[Node] = ()
    found: Sequence[Found] = ()
    """Best first."""
    found_within: Mapping[str, Sequence[Found]] = field(default_factory=dict)
    """By node, the passages of linked texts that may prove too long to send whole."""
    verdict: "Drift | Callable[[], Drift]"
    """On the question's topic. Unless the window needed it, it is left for a reader to ask for."""
    rewrite: str = ""
    notes: Sequence[Phrase] = ()
