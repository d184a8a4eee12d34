"""The peers, each given Moorline's embedder and its whole budget for ranked turns."""

import asyncio
import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Protocol

import numpy as np

from moorline.embed.embedder import Embedder
from moorline.text.terms import terms
from moorline.text.tokens import o200k
from moorline.wire import Message, text_of

TOP_K = 200
os.environ |= {"MEM0_TELEMETRY": "False", "ORT_DISABLE_TELEMETRY": "1"}


class Peer(Protocol):
    def __init__(self, lines: Sequence[str], embedder: Embedder) -> None: ...

    def ranked(self, question: str) -> Iterable[int]:
        """The numbers of the lines, best first."""


def lines_of(history: Sequence[Message]) -> list[str]:
    return [f"{m['name']}: {text_of(m)}" if m.get("name") else text_of(m) for m in history]


def packed(ranked: Iterable[int], costs: Sequence[int], budget: int) -> list[int]:
    chosen = []
    for number in ranked:
        if costs[number] <= budget:
            chosen.append(number)
            budget -= costs[number]
    return chosen


class Cosine:
    def __init__(self, lines: Sequence[str], embedder: Embedder) -> None:
        self.embedder, self.vectors = embedder, embedder.embed(lines)

    def ranked(self, question: str) -> Iterable[int]:
        scores = self.vectors @ self.embedder.embed([question])[0]
        best = np.argpartition(-scores, min(TOP_K, len(scores) - 1))[:TOP_K]
        return best[np.argsort(-scores[best])].tolist()


class BM25:
    """With Moorline's stemming and Chinese segmentation, which bm25s lacks."""

    def __init__(self, lines: Sequence[str], embedder: Embedder) -> None:
        import bm25s

        self.index, self.top_k = bm25s.BM25(), min(TOP_K, len(lines))
        self.index.index([terms(line) for line in lines], show_progress=False)

    def ranked(self, question: str) -> Iterable[int]:
        found, _ = self.index.retrieve([terms(question)], k=self.top_k, show_progress=False)
        return found[0].tolist()


class Mem0:
    """Hybrid search over turns stored with `infer=False`, in its default local Qdrant."""

    def __init__(self, lines: Sequence[str], embedder: Embedder) -> None:
        import bm25s.stopwords
        from fastembed import SparseTextEmbedding
        from mem0 import Memory

        self.folder = tempfile.TemporaryDirectory()
        folder, keyless = Path(self.folder.name), {"config": {"api_key": "unused"}}
        size = embedder.embed(["size"]).shape[1]
        vectors = {"path": str(folder / "qdrant"), "embedding_model_dims": size}
        self.memory = Memory.from_config(
            {
                "vector_store": {"provider": "qdrant", "config": vectors},
                "history_db_path": str(folder / "history.db"),
                "llm": keyless,
                "embedder": keyless,
            }
        )
        # Replaced whole, and the language model removed, so that nothing can call OpenAI.
        self.memory.llm = None
        self.memory.embedding_model = SimpleNamespace(
            embed=lambda text, *_: embedder.embed([text])[0].tolist(),
            embed_batch=lambda texts, *_: embedder.embed(texts).tolist(),
        )
        # Its BM25 "model" is only a list of stop words.
        (folder / "english.txt").write_text("\n".join(bm25s.stopwords.STOPWORDS_EN_PLUS))
        self.memory.vector_store._bm25_encoder = SparseTextEmbedding(
            "Qdrant/bm25", specific_model_path=str(folder)
        )
        for number, line in enumerate(lines):
            message = {"role": "user", "content": line or " "}
            self.memory.add([message], user_id="user", metadata={"line": number}, infer=False)

    def ranked(self, question: str) -> Iterable[int]:
        found = self.memory.search(question, filters={"user_id": "user"}, top_k=TOP_K, threshold=0)
        return [result["metadata"]["line"] for result in found["results"]]


class LlamaIndex:
    """`Memory` with a `VectorMemoryBlock` that holds one turn in each node."""

    def __init__(self, lines: Sequence[str], embedder: Embedder) -> None:
        from llama_index.core.embeddings import BaseEmbedding
        from llama_index.core.llms import ChatMessage
        from llama_index.core.memory import Memory, VectorMemoryBlock
        from llama_index.vector_stores.qdrant import QdrantVectorStore
        from qdrant_client import AsyncQdrantClient

        def embed(_: Any, text: str) -> list[float]:
            return embedder.embed([_unwrapped(text)])[0].tolist()

        class Shared(BaseEmbedding):
            _get_query_embedding = _get_text_embedding = embed

            async def _aget_query_embedding(self, query: str) -> list[float]:
                return embed(self, query)

        store = QdrantVectorStore("turns", aclient=AsyncQdrantClient(":memory:"))
        block = VectorMemoryBlock(
            vector_store=store,
            embed_model=Shared(),
            similarity_top_k=TOP_K,
            format_template="{text}",
        )
        self.memory = Memory.from_defaults(
            "chat", memory_blocks=[block], token_limit=10**7, tokenizer_fn=lambda t: range(o200k(t))
        )
        self.run = asyncio.new_event_loop().run_until_complete
        self.numbers = {line: number for number, line in enumerate(lines)}
        for line in lines:
            self.run(block.aput([ChatMessage(content=line)], session_id="chat"))

    def ranked(self, question: str) -> Iterable[int]:
        text = self.run(self.memory.aget(input=question))[0].content
        found = (part.partition("</message>")[0] for part in text.split(_WRAPPER)[1:])
        return [self.numbers[line] for line in found]


class LangChain:
    """`trim_messages`, which keeps the newest turns whatever the question."""

    MOST_TOKENS = 4000

    def __init__(self, lines: Sequence[str], embedder: Embedder) -> None:
        from langchain_core.messages import HumanMessage

        self.messages = [HumanMessage(line, id=str(number)) for number, line in enumerate(lines)]

    def ranked(self, question: str) -> Iterable[int]:
        from langchain_core.messages import trim_messages

        kept = trim_messages(
            self.messages,
            max_tokens=self.MOST_TOKENS,
            token_counter=lambda messages: sum(o200k(message.content) for message in messages),
        )
        return [int(message.id) for message in reversed(kept)]


_WRAPPER = "<message role='user'>"


def _unwrapped(text: str) -> str:
    return text.removeprefix(_WRAPPER).removesuffix("</message>")


PEERS: dict[str, type[Peer]] = {
    "mem0": Mem0,
    "LlamaIndex": LlamaIndex,
    "LangChain": LangChain,
    "BM25": BM25,
    "cosine": Cosine,
}
