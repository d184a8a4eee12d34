"""Embeds what was stored without waiting for the embedder."""

from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from moorline.embed.caching import CachingEmbedder
from moorline.embed.embedder import FunctionEmbedder
from moorline.graph.node import Node
from moorline.recall import Entry, encode
from moorline.store.replica import Replica, entry_of


@dataclass(slots=True)
class _Draft:
    """The vectors so far of a text that is too long for one step."""

    version: int
    passages_done: int = 0
    vectors: dict[str, NDArray[np.float16]] = field(default_factory=dict)

    def advance(self, entry: Entry, embedder: CachingEmbedder, tokens: int) -> bytes | None:
        """Embed about `tokens` more. After the last passage, give what is to be stored."""

        def embed(texts: list[str]) -> list[NDArray[np.float16]]:
            if new := [text for text in texts if text not in self.vectors]:
                self.vectors.update(zip(new, embedder.embed(new).astype(np.float16), strict=True))
            return [self.vectors[text] for text in texts]

        embedder.space.identify()  # This completes its name.
        remembering = FunctionEmbedder(embed, embedder.name)
        start = end = self.passages_done
        while end < len(entry.passages) and tokens > 0:
            tokens, end = tokens - entry.passages[end].tokens, end + 1
        encode([replace(entry, passages=entry.passages[start:end])], remembering)
        self.passages_done = end
        return encode([entry], remembering)[0] if end == len(entry.passages) else None


Drafts: TypeAlias = dict[int, _Draft]
"""One session's, by `seq`. Whoever calls `embed_batch` keeps them from one call to the next."""


def embed_batch(replica: Replica, embedder: CachingEmbedder, tokens: int, drafts: Drafts) -> bool:
    """Embed about `tokens` of the newest nodes that lack vectors. True if there were any."""
    with replica.read():
        batch = _next_nodes(replica, tokens)
        for seq, draft in list(drafts.items()):
            if replica.has_vectors(seq) or replica.graph.nodes[seq].version != draft.version:
                del drafts[seq]
    if not batch:
        return False
    first, entry = batch[0]
    if first.tokens <= tokens:
        blobs = encode([entry for _, entry in batch], embedder)
    elif blob := drafts.setdefault(first.seq, _Draft(first.version)).advance(
        entry, embedder, tokens
    ):
        blobs = [blob]
    else:
        return True
    with replica.edit() as editor:
        current = {
            node.seq: blob
            for (node, _), blob in zip(batch, blobs, strict=True)
            if editor.graph[node.id].version == node.version
        }
        editor.records.save_vectors(replica.services.vector_model, current, editor.info.version)
        editor.update(vectors_version=editor.info.version)
    return True


def _next_nodes(replica: Replica, tokens: int) -> list[tuple[Node, Entry]]:
    """Those that fit in `tokens`, or else one alone."""
    batch: list[tuple[Node, Entry]] = []
    for node in replica.awaiting_vectors():
        tokens -= node.tokens
        if batch and tokens < 0:
            break
        if entry := entry_of(node, replica.graph):
            batch.append((node, entry))
    return batch
