"""The keyed hashes by which a message is recognised when a client sends it again."""

from moorline.graph.node import Node
from moorline.store.vault import Vault
from moorline.wire import Message, essence, former_essences


def digest_of(message: Message, vault: Vault) -> bytes:
    try:
        return vault.digest(essence(message))
    except (AttributeError, TypeError):
        return b""  # A malformed message is never stored, so it matches nothing.


def chained(chain: bytes, digest: bytes, vault: Vault) -> bytes:
    """A message's `Node.chain`, from its parent's and its own digest."""
    return vault.digest(chain + digest)


def former_digests(message: Message, vault: Vault) -> set[bytes]:
    """What format 0001 may hold for a well-formed message."""
    return set(map(vault.digest, former_essences(message)))


def is_rewritten(node: Node, vault: Vault) -> bool:
    """Whether a message no longer says what it arrived with."""
    return (
        node.version > 1
        and node.digest != digest_of(node.message, vault)
        and node.digest not in former_digests(node.message, vault)
    )


def is_altered(node: Node, vault: Vault) -> bool:
    """Whether a message is deleted, muted or rewritten."""
    return not node.sendable or is_rewritten(node, vault)
