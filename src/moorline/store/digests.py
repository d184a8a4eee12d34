"""The keyed hashes by which a message is recognised when a client sends it again."""

from moorline.graph.messages import Message, bare, essence, is_text, parts_of
from moorline.graph.node import Node
from moorline.store.vault import Vault

_USUAL_MARK = {"cache_control": {"type": "ephemeral"}}


def digest_of(message: Message, vault: Vault) -> bytes:
    try:
        return vault.digest(essence(bare(message)))
    except (AttributeError, TypeError):
        return b""  # A malformed message is never stored, so it matches nothing.


def former_digests(message: Message, vault: Vault) -> set[bytes]:
    """What format 0001 may hold for a well-formed message: it hashed thinking and cache marks."""
    if all(map(is_text, parts := parts_of(message))):
        return set()
    marked = message | {"content": [*parts[:-1], parts[-1] | _USUAL_MARK]}
    return {vault.digest(essence(each)) for each in (message, marked)}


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
