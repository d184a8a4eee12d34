"""Decode, for an application: the arguments of a session's methods become a request."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias, TypedDict

from moorline.assemble.policy import Policy
from moorline.errors import InvalidInputError
from moorline.store.arguments import Links, link_list, listed
from moorline.store.catalog import SessionInfo
from moorline.turn.request import Grant, Request, Snippet, snippet_nodes
from moorline.wire import SYSTEM_ROLES, Message, checked, plain, role_of, said

Said: TypeAlias = str | list[dict[str, Any]] | Mapping[str, Any]
"""A user's text, a list of content parts, or a whole message."""


class Options(TypedDict, total=False):
    """The keywords that shape a prompt. None is the same as leaving one out."""

    budget: int | None
    """Tokens for everything but the system prompt, tools and the new message."""
    focus: str | None
    """The node to ask from, by default the newest message."""
    links: Links | None
    """Nodes to wire the new message to."""
    system: str | Sequence[Message] | None
    """In place of the stored system prompt."""
    policy: Policy | str | Mapping[str, Any] | None
    """A policy, a preset's name, a TOML file's path, or a table like that file's."""
    tools: Sequence[dict[str, Any]] | None
    """Tool definitions. With no `budget` or `policy`, they mark the session as an agent's run."""
    snippets: Iterable[str | Snippet] | None
    """Texts for this prompt only, numbered like passages."""
    topic: str | None
    """"new", or the id of a topic to go back to."""
    grant: Grant | None
    """What the caller's access token lets it share, where a server calls for someone else."""


def request_from(session: SessionInfo, message: Said | None, options: Options) -> Request:
    if unknown := options.keys() - Options.__optional_keys__:
        raise InvalidInputError(f"there is no option {min(unknown)!r}")
    budget, policy = options.get("budget"), options.get("policy")
    if budget is not None and (not isinstance(budget, int) or budget < 0):
        raise InvalidInputError(f"a budget must be a whole number of tokens, not {budget!r:.40}")
    question = dict(message) if isinstance(message, Mapping) else said("user", message)
    return Request(
        session=session,
        messages=[] if message is None else [question],
        tools=list(map(plain, listed("tools", options.get("tools") or ()))),
        budget=budget,
        policy=Policy.of(policy) if policy else None,
        grant=options.get("grant") or Grant(),
        focus=options.get("focus"),
        links=link_list(options.get("links")),
        topic=options.get("topic"),
        system=_system_messages(options.get("system")),
        snippets=snippet_nodes(options.get("snippets") or ()),
    )


def _system_messages(system: str | Sequence[Message] | None) -> list[Message] | None:
    if system is None:
        return None
    if isinstance(system, str):
        return [said("system", plain(system))] if system else []
    messages = [checked(message) for message in listed("system messages", system)]
    if any(role_of(message) not in SYSTEM_ROLES for message in messages):
        raise InvalidInputError("`system` must be text, or a list of system messages")
    return messages
