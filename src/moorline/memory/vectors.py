"""Embeds what was stored without waiting for the embedder."""

from moorline.live.replica import Replica, entry_of
from moorline.recall import encode
from moorline.text.embedding import Embedder


def embed_batch(replica: Replica, embedder: Embedder, tokens: int) -> bool:
    """Embed the newest nodes that lack vectors, about `tokens` of them. True if there were any."""
    batch = []
    with replica.read():
        for node in replica.awaiting_vectors():
            if entry := entry_of(node, replica.graph):
                batch.append((node, entry))
            if (tokens := tokens - node.tokens) <= 0:
                break
    if not batch:
        return False
    blobs = encode([entry for _, entry in batch], embedder)
    with replica.edit() as editor:
        current = {
            node.seq: blob
            for (node, _), blob in zip(batch, blobs, strict=True)
            if editor.graph[node.id].version == node.version
        }
        editor.records.save_vectors(replica.services.vector_model, current, editor.info.version)
        editor.update(vectors_version=editor.info.version)
    return True
