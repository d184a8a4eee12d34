"""What a door asks of the pipeline."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace

from moorline.assemble.policy import Policy
from moorline.graph.node import Link, Node
from moorline.llm import ModelWindow
from moorline.settings import LOCAL_OWNER
from moorline.store.arguments import listed, material_node
from moorline.store.catalog import SessionInfo
from moorline.turn.queueing import waiter
from moorline.wire import Body, Json, Message, is_no_value


@dataclass(frozen=True, slots=True)
class Snippet:
    """Text for one prompt only, from the caller's own retriever."""

    text: str
    title: str = ""


def snippet_nodes(snippets: Iterable[str | Snippet]) -> list[Node]:
    given = [snippets] if isinstance(snippets, str | Snippet) else listed("snippets", snippets)
    titled = (each if isinstance(each, Snippet) else Snippet(each) for each in given)
    nodes = (material_node("doc", each.text, title=each.title or "snippet") for each in titled)
    return [replace(node, metadata={}) for node in nodes]


@dataclass(frozen=True, slots=True)
class Grant:
    """What an access token says about sharing. Only one person's sessions recall each other."""

    project: str | None = None
    personal: bool = False

    def is_one_person(self, user: str) -> bool:
        """Whether all requests with this token and end user come from the same person."""
        return self.personal or not is_no_value(user)

    def default_project(self, user: str) -> str | None:
        """The project that this end user's new sessions join."""
        return self.project if self.is_one_person(user) else None

    def would_pool(self, session: SessionInfo) -> bool:
        """Whether the session may be in its project only because strangers hold this token."""
        return session.project == self.project and not self.is_one_person(session.user)


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """One request for a reply.

    An application gives its `session`. A client gives none: its session is found by `name`, or else
    by the history in its `messages`.
    """

    messages: list[Message] = field(default_factory=list)
    """An application's new question, if any; all that a client sent."""
    tools: Sequence[Json] = ()
    budget: int | None = None
    policy: Policy | None = None
    grant: Grant = field(default_factory=Grant)
    gone: Future[None] = field(default_factory=lambda: waiter().gone, repr=False)
    """Done once nobody waits for the reply."""

    # The model.
    model: str = ""
    window: ModelWindow | None = None
    reply_limit: int | None = None
    """The most tokens that the reply may take."""
    body: Body = field(default_factory=lambda: Body({}))
    """The payload that the prompt's messages are put into."""

    # From an application.
    session: SessionInfo | None = field(default=None, repr=False)
    focus: str | None = None
    links: Sequence[tuple[str, Link]] = ()
    topic: str | None = None
    system: Sequence[Message] | None = None
    """Takes the place of the stored system prompt."""
    snippets: Sequence[Node] = ()

    # From a client.
    owner: str = LOCAL_OWNER
    credential: str = ""
    user: str = ""
    user_missing: bool = False
    """The client tells its end users apart, but sent no value for this one."""
    name: str = ""
    project: str | None = None
    knowledge: tuple[str, ...] | None = None
    only_new: bool = False
    """The messages are the end of a conversation, and the client keeps no copy of them."""
    side_call: bool = False
    """The client says that this is no turn of the conversation."""
    idempotency_key: str = ""
    retried: bool = False
    """The client says that it has sent this request before."""

    @property
    def identity(self) -> SessionInfo:
        """A client's session, if it is yet to be stored."""
        return SessionInfo(
            owner=self.owner, credential=self.credential, user=self.user, name=self.name
        )

    @property
    def is_one_person(self) -> bool:
        """Whether every session that this request could reach is the same person's."""
        return self.grant.is_one_person(self.user)

    @property
    def history_supplied(self) -> bool:
        """Whether Moorline supplies the earlier turns. For that a client must name its session."""
        return bool(self.session or (self.only_new and self.name))

    @property
    def has_own_copy(self) -> bool:
        """Whether the sender has its own copy, so that a failure to store loses nothing."""
        return not (self.session or self.only_new)
