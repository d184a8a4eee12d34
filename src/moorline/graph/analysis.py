"""What is worked out once for each text: its size, its passages and their search terms."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

from moorline.graph.material import place_of
from moorline.graph.node import Node
from moorline.text.passages import Passage, split
from moorline.text.terms import terms
from moorline.text.tokens import Tokenizer, o200k
from moorline.wire import MESSAGE_OVERHEAD, calls_of, message_tokens, without_reasoning

_O200K = "8a6b6501"
_SAMPLES = ("Moorline counts 1234567 tokens.", "长对话会偏离主题 🙂", "def f(x):\n\t\treturn  x**2")


@dataclass(frozen=True)
class Analyser:
    count: Tokenizer

    @cached_property
    def name(self) -> str:
        """Tells tokenizers apart by how they count, so that stored counts are never mixed."""
        if self.count is o200k:
            return _O200K  # Known, so that reading a session need not load the vocabulary.
        counts = [self.count(sample * times) for sample in _SAMPLES for times in (1, 7)]
        return hashlib.sha256(repr(counts).encode()).hexdigest()[:8]

    def __call__(self, node: Node) -> Node:
        text = node.content
        if node.is_material:
            passages = split(text, "code" if node.kind == "code" else "prose", self.count)
            tokens = MESSAGE_OVERHEAD + sum(passage.tokens + 1 for passage in passages)
            passages = tuple(_with_place(node, passage) for passage in passages)
        else:
            passages = split(text, "message", self.count)
            known = passages[0].tokens if len(passages) == 1 else None
            message = node.message
            if node.role == "assistant" and not calls_of(message):
                # Only a tool call's reasoning is ever sent again.
                message = without_reasoning(message)
            tokens = message_tokens(message, self.count, known)
        return replace(node, tokens=tokens, passages=passages)


def _with_place(node: Node, passage: Passage) -> Passage:
    """A passage is also found by the title and headings that it stands under."""
    above = terms(f"{node.title} {place_of(node, passage.start).heading}")
    return replace(passage, terms=" ".join([passage.terms, *above])) if above else passage
