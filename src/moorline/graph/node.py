"""The things a conversation is made of."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, Final, Literal, TypeAlias, get_args

from moorline.wire import Message, Part, name_of, parts_of, role_of, text_of

if TYPE_CHECKING:
    from moorline.text.passages import Passage

Material: TypeAlias = Literal["note", "code", "doc", "decision"]
Kind: TypeAlias = Literal["message", "memory"] | Material
State: TypeAlias = Literal["normal", "pinned", "muted"]
Link: TypeAlias = Literal["depends_on", "references", "related"]
Relation: TypeAlias = Literal["reply_to", "derived_from", "supersedes"] | Link

MATERIALS: Final = get_args(Material)
LINKS: Final = get_args(Link)
STATES: Final = get_args(State)

ROOT: Final = "root"
"""As a parent or a focus: before the first message, so a new tree starts."""


def new_id() -> str:
    # A letter at each end, so that a run of digits is never taken for a phone number and masked.
    return f"{secrets.choice('abcdef')}{secrets.token_hex(7)}{secrets.choice('abcdef')}"


@dataclass(frozen=True, slots=True)
class Shift:
    """Marks the message at which a path enters a topic."""

    topic: str
    """The id of the message that first opened the topic: this one, unless it is a return."""
    score: float = 1.0
    chosen: bool = False
    """The user asked for it; it was not inferred."""


@dataclass(frozen=True, slots=True)
class Cut:
    """Where the window began when a reply was made, and which memories led its prompt."""

    start: int
    """The depth of the window's first message."""
    memories: tuple[int, ...]
    budget: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Node:
    id: str = field(default_factory=new_id)
    kind: Kind = "message"
    message: Message
    """The message as it was given. Other kinds of node have only its `content`."""
    at: datetime
    """When it was said, which for imported history is not when it was stored."""
    parent: str | None = None
    title: str = ""
    tags: tuple[str, ...] = ()
    source: str = ""
    metadata: Mapping[str, Any] = field(default_factory=dict)
    state: State = "normal"
    position: tuple[float, float] | None = None
    shift: Shift | None = None
    stale: bool = False
    """For a reply: something in its prompt has since been edited or deleted."""
    deleted: bool = False
    version: int = 1
    """Goes up with each change to the text, title, tags or metadata."""

    # The store fills in the rest.
    seq: int = field(default=-1, repr=False)
    """Its place in the session, in order of arrival."""
    created: float = field(default=0, repr=False)
    updated: float = field(default=0, repr=False)
    tokens: int = field(default=0, repr=False)
    passages: "tuple[Passage, ...]" = field(default=(), repr=False)
    digest: bytes = field(default=b"", repr=False)
    """A keyed hash of the message as it first arrived. It outlives edits and deletion."""
    chain: bytes = field(default=b"", repr=False)
    """A keyed hash of the digests from the root to here."""
    firsthand: bool = field(default=False, repr=False)
    """A proxy request asked it, or a model wrote it here. It is not history that was supplied."""
    cut: Cut | None = field(default=None, repr=False)
    locked: bool = field(default=False, repr=False)
    """It shows placeholders, because the key to its sealed values is missing."""

    role: str = field(init=False, repr=False, compare=False)
    """A message's role; for any other node, its kind."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "role", role_of(self.message, self.kind))

    @property
    def content(self) -> str:
        """Its text, without media, reasoning or tool calls."""
        return text_of(self.message)

    @property
    def name(self) -> str | None:
        """The speaker's name, if the message gives one."""
        return name_of(self.message)

    @property
    def parts(self) -> list[Part]:
        """What the message is made of: text, media, tool calls and so on."""
        return parts_of(self.message)

    @property
    def is_material(self) -> bool:
        """Whether it is a note, code, a document or a decision."""
        return self.kind in MATERIALS

    @property
    def sendable(self) -> bool:
        """Whether it may be in a prompt: it is neither deleted nor muted."""
        return not self.deleted and self.state != "muted"


@dataclass(frozen=True, slots=True)
class Edge:
    """Reads as a sentence: `source` depends on, references or supersedes `target`."""

    source: str
    target: str
    relation: Relation
    at: datetime

    @property
    def key(self) -> tuple[str, str, Relation]:
        """What makes it unique in its session."""
        return self.source, self.target, self.relation
