"""What a client sends: who it speaks for, and the messages."""

import marshal
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from moorline.graph.node import Node
from moorline.settings import LOCAL_OWNER
from moorline.store.catalog import SessionInfo
from moorline.store.digests import chained, digest_of, former_digests, is_altered
from moorline.store.vault import Vault
from moorline.turn.sharing import Grant
from moorline.wire import SYSTEM_ROLES, Message, role_of, text_of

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
    grant: Grant = field(default_factory=Grant)
    user: str = ""
    user_missing: bool = False
    """The client tells its end users apart, but sent no value for this one."""
    name: str = ""
    """The session's. Without one, the history identifies it."""
    project: str | None = None
    """The one that the request itself names."""
    knowledge: tuple[str, ...] | None = None
    budget: int | None = None
    only_new: bool = False
    """The messages are the end of a conversation, and the client keeps no copy of them."""
    aside: bool = False
    """The client says that this is no turn of the conversation."""
    idempotency_key: str = ""
    retried: bool = False
    """The client says that it has sent this request before."""

    @property
    def identity(self) -> SessionInfo:
        """For a session that is yet to be stored."""
        return SessionInfo(
            owner=self.owner, credential=self.credential, user=self.user, name=self.name
        )

    @property
    def is_one_person(self) -> bool:
        """Whether every session that this request could reach is the same person's."""
        return self.grant.is_one_person(self.user)

    @property
    def wants_history(self) -> bool:
        """Whether Moorline supplies the earlier turns, which it does only to a named session."""
        return self.only_new and bool(self.name)


class History:
    """A request's messages, with the hashes by which stored ones are recognised."""

    def __init__(self, messages: list[Message], vault: Vault) -> None:
        self.messages, self.vault = messages, vault
        self.system: list[Message] = []
        self.turns: list[Message] = []
        for message in messages:
            (self.system if is_system(message) else self.turns).append(message)
        self.digests: list[bytes] = []
        self.chains: list[bytes] = []
        """Each turn's `Node.chain`, if the first is the root."""
        self._former: dict[int, set[bytes]] = {}
        for start in range(0, len(self.turns), _BATCH):
            self._hash(self.turns[start : start + _BATCH])
        self.roles = list(map(role_of, self.turns))
        self.past = _through_last("assistant", self.roles)
        """How many turns lead up to the last reply. Those after it await an answer."""

    def __len__(self) -> int:
        return len(self.turns)

    def digests_at(self, at: int) -> set[bytes]:
        """All that a turn may be stored under."""
        return {self.digests[at], *self._former.get(at, ())}

    def is_turn(self, at: int, node: Node) -> bool:
        return node.digest == self.digests[at] or node.digest in self._former.get(at, ())

    def may_be_turn(self, at: int, node: Node) -> bool:
        """A withheld message is known by its place too, however the client has reshaped it."""
        return self.is_turn(at, node) or (
            node.role == self.roles[at] and is_altered(node, self.vault)
        )

    def has_exchange(self, length: int) -> bool:
        """Whether the first turns hold a question and a reply to it."""
        roles = self.roles[:length]
        return "user" in roles[: _through_last("assistant", roles)]

    def _hash(self, batch: list[Message]) -> None:
        """Clients resend the same turns, and one hash of a whole batch recalls all of theirs."""
        chain, slot, vault = self.chains[-1] if self.chains else b"", _Slot(), self.vault
        if len(batch) == _BATCH:
            # Later versions of this format write equal data differently, by what it shares.
            slot = _slot(vault.digest(chain + marshal.dumps(batch, 2)))
        if not slot.hashes:
            digests = [digest_of(turn, vault) for turn in batch]
            chains = [chain := chained(chain, digest, vault) for digest in digests]
            former = {
                len(self.digests) + at: found
                for at, turn in enumerate(batch)
                if digests[at] and (found := former_digests(turn, vault))
            }
            slot.hashes = _Hashes(digests, chains, former)
        self.digests += slot.hashes.digests
        self.chains += slot.hashes.chains
        self._former |= slot.hashes.former


class _Hashes(NamedTuple):
    digests: list[bytes]
    chains: list[bytes]
    former: dict[int, set[bytes]]


class _Slot:
    hashes: _Hashes | None = None


@lru_cache(_BATCHES_KEPT)
def _slot(batch_digest: bytes) -> _Slot:
    return _Slot()


def is_system(message: Message) -> bool:
    return role_of(message) in SYSTEM_ROLES


def readable_text(message: Message) -> str:
    try:
        return text_of(message).strip()
    except (AttributeError, TypeError):
        return ""  # A malformed message goes upstream as it is, to be refused there.


def _through_last(role: str, roles: list[Any]) -> int:
    return len(roles) - roles[::-1].index(role) if role in roles else 0
