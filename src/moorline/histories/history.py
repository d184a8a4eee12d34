"""What a client sends: who it speaks for, and the messages."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from moorline.graph.messages import SYSTEM_ROLES, Message, essence
from moorline.settings import LOCAL_OWNER
from moorline.store.catalog import SessionInfo
from moorline.store.vault import Vault


@dataclass(frozen=True, slots=True, kw_only=True)
class Chat:
    """One request for a reply."""

    messages: list[Message]
    tools: Sequence[dict[str, Any]] = ()
    owner: str = LOCAL_OWNER
    credential: str = ""
    user: str = ""
    name: str = ""
    """The session's. Without one, the history identifies it."""
    project: str | None = None
    knowledge: tuple[str, ...] | None = None
    budget: int | None = None
    only_new: bool = False
    """The messages are the end of a conversation whose earlier turns Moorline supplies."""
    aside: bool = False
    """The client says that this is no turn of the conversation."""

    @property
    def identity(self) -> SessionInfo:
        """For a session that is yet to be stored."""
        return SessionInfo(
            owner=self.owner, credential=self.credential, user=self.user, name=self.name
        )


class History:
    """A request's messages, with the hashes by which stored ones are recognised."""

    def __init__(self, messages: list[Message], vault: Vault) -> None:
        self.messages = messages
        self.system = [message for message in messages if is_system(message)]
        self.turns = [message for message in messages if not is_system(message)]
        self.digests = [digest_of(turn, vault) for turn in self.turns]
        self.roles = [turn.get("role") for turn in self.turns]
        self.past = _through_last("assistant", self.roles)
        """How many turns lead up to the last reply. Those after it await an answer."""
        self._vault = vault

    def __len__(self) -> int:
        return len(self.turns)

    @cached_property
    def chains(self) -> list[bytes]:
        """Each turn's `Node.chain`, if the first is the root."""
        chain = b""
        return [chain := self._vault.digest(chain + digest) for digest in self.digests]

    def has_exchange(self, length: int) -> bool:
        """Whether the first turns hold a question and a reply to it."""
        roles = self.roles[:length]
        return "user" in roles[: _through_last("assistant", roles)]


def is_system(message: Message) -> bool:
    return message.get("role") in SYSTEM_ROLES


def digest_of(message: Message, vault: Vault) -> bytes:
    try:
        return vault.digest(essence(message))
    except (AttributeError, TypeError):
        return b""  # A malformed message is never stored, so it matches nothing.


def _through_last(role: str, roles: list[Any]) -> int:
    return len(roles) - roles[::-1].index(role) if role in roles else 0
