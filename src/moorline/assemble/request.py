"""What assembly is given: the request, and a snapshot to draw on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from moorline.assemble.policy import Policy
from moorline.graph.memories import Memory
from moorline.graph.node import Node
from moorline.phrases.phrase import Phrase
from moorline.wire import Message

if TYPE_CHECKING:
    from moorline.drift import Drift
    from moorline.recall import Hit

DEFAULT_BUDGET = 8000


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    policy: Policy
    budget: int | None = None
    """None when the user chose none."""
    system: Sequence[Message] | None = None
    """Takes the place of the stored system prompt."""
    tools: Sequence[dict[str, Any]] = ()
    snippets: Sequence[Node] = ()
    window: int | None = None
    """The model's, where it is known."""
    reserve: int = 1024
    """Tokens of the window that are kept for the reply."""
    scale: float = 1.0
    """The model's tokens for each one that we count."""
    verbatim: bool = False
    """When nothing is added or left out, leave the messages exactly as they came."""
    mask: Callable[[list[Message]], list[Message]] | None = None


@dataclass(frozen=True, slots=True)
class Found:
    """A node, or one of its passages, that a search returned."""

    node: Node
    hit: "Hit"
    session: str = ""
    """Empty for the asker's own."""
    corrections: Sequence[Memory] = ()


class Sources(Protocol):
    """What a snapshot computes on demand, because each may cost an embedding."""

    notes: list[Phrase]
    rewrite: str

    def drift(self) -> "Drift":
        """The verdict on the question."""

    def search(self, *, history: bool) -> list[Found]:
        """All that is visible, best first; without `history`, all but the path."""

    def search_within(self, node: Node) -> list[Found]:
        """The passages of one of the session's own nodes, best first."""

    def shared_documents(self, *, pinned: bool = False) -> list[tuple[Node, str]]:
        """What the knowledge bases hold, each with the id of its base."""
