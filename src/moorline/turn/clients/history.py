"""The messages of a request, and their hashes."""

import marshal
from functools import lru_cache
from typing import Any, NamedTuple

from moorline.graph.node import Node
from moorline.store.digests import chained, digest_of, former_digests, is_altered
from moorline.store.vault import Vault
from moorline.wire import SYSTEM_ROLES, Message, role_of, text_of

_BATCH, _BATCHES_KEPT = 64, 4096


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
