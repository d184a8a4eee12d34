"""What a client sends: who it speaks for, and the messages."""

import marshal
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from moorline.graph.messages import SYSTEM_ROLES, Message, essence
from moorline.settings import LOCAL_OWNER
from moorline.store.catalog import SessionInfo
from moorline.store.vault import Vault

_BATCH, _BATCHES_KEPT = 64, 4096


@dataclass(frozen=True, slots=True, kw_only=True)
class Chat:
    """One request for a reply."""

    messages: list[Message]
    tools: Sequence[dict[str, Any]] = ()
    model: str = ""
    reserve: int | None = None
    """The most tokens that the reply may take."""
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
        self.system: list[Message] = []
        self.turns: list[Message] = []
        for message in messages:
            (self.system if is_system(message) else self.turns).append(message)
        self.digests: list[bytes] = []
        self.chains: list[bytes] = []
        """Each turn's `Node.chain`, if the first is the root."""
        for start in range(0, len(self.turns), _BATCH):
            self._hash(self.turns[start : start + _BATCH], vault)
        self.roles = [turn.get("role") for turn in self.turns]
        self.past = _through_last("assistant", self.roles)
        """How many turns lead up to the last reply. Those after it await an answer."""

    def __len__(self) -> int:
        return len(self.turns)

    def has_exchange(self, length: int) -> bool:
        """Whether the first turns hold a question and a reply to it."""
        roles = self.roles[:length]
        return "user" in roles[: _through_last("assistant", roles)]

    def _hash(self, batch: list[Message], vault: Vault) -> None:
        """Clients resend the same turns, and one hash of a whole batch recalls all of theirs."""
        chain, slot = self.chains[-1] if self.chains else b"", _Slot()
        if len(batch) == _BATCH:
            # Later versions of this format write equal data differently, by what it shares.
            slot = _slot(vault.digest(chain + marshal.dumps(batch, 2)))
        if not slot.hashes:
            digests = [digest_of(turn, vault) for turn in batch]
            slot.hashes = digests, [chain := vault.digest(chain + digest) for digest in digests]
        self.digests += slot.hashes[0]
        self.chains += slot.hashes[1]


class _Slot:
    hashes: tuple[list[bytes], list[bytes]] | None = None


@lru_cache(_BATCHES_KEPT)
def _slot(batch_digest: bytes) -> _Slot:
    return _Slot()


def is_system(message: Message) -> bool:
    return message.get("role") in SYSTEM_ROLES


def digest_of(message: Message, vault: Vault) -> bytes:
    try:
        return vault.digest(essence(message))
    except (AttributeError, TypeError):
        return b""  # A malformed message is never stored, so it matches nothing.


def _through_last(role: str, roles: list[Any]) -> int:
    return len(roles) - roles[::-1].index(role) if role in roles else 0
