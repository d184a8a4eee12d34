"""Multi-turn questions over a knowledge base: Moorline beside plain BM25 and cosine.

    uv run python benchmarks/documents/score.py

The documents and questions are model-written and model-labelled, and the ranker is not fitted on
them. A question holds when the words that answer it are in the prompt.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from moorline import Engine, Node
from moorline.embed.minilm import LocalEmbedder
from moorline.text.terms import terms

HERE = Path(__file__).parent
BUDGETS = (500, 1000, 2000)


class Turn(NamedTuple):
    question: str
    answer: str
    reply: str


def conversations() -> list[list[Turn]]:
    blocks = (HERE / "questions.txt").read_text("utf-8").split("\n\n")[1:]
    return [[Turn(*line.split(" | ")) for line in block.splitlines()] for block in blocks]


class Plain:
    """Moorline's own passages, terms and embedder, with the whole budget spent on passages."""

    def __init__(self, documents: list[Node]) -> None:
        passages = [(node, passage) for node in documents for passage in node.passages]
        self.texts = [node.content[passage.start : passage.end] for node, passage in passages]
        self.tokens = [passage.tokens for _, passage in passages]
        self.counts = [Counter(passage.terms.split()) for _, passage in passages]
        self.embedder = LocalEmbedder()
        self.vectors = self.embedder.embed(self.texts)

    def bm25(self, query: str) -> np.ndarray:
        times = np.array([[count[term] for term in set(terms(query))] for count in self.counts])
        holders = (times > 0).sum(axis=0)
        rarity = np.log1p((len(times) - holders + 0.5) / (holders + 0.5))
        lengths = np.array([[count.total()] for count in self.counts])
        return (times * 2.2 / (times + 1.2 * (0.25 + 0.75 * lengths / lengths.mean()))) @ rarity

    def cosine(self, query: str) -> np.ndarray:
        return self.vectors @ self.embedder.embed([query])[0]

    def prompts(self, score: Callable[[str], np.ndarray], query: str) -> Iterator[str]:
        order = np.argsort(-score(query))
        for left in BUDGETS:
            taken = []
            for at in order:
                if self.tokens[at] <= left:
                    left -= self.tokens[at]
                    taken.append(self.texts[at])
            yield "\n".join(taken)


def main() -> None:
    held = defaultdict(lambda: defaultdict(list))
    with Engine(":memory:") as engine:
        library = engine.knowledge("library")
        plain = Plain(library.add_files(HERE / "en", HERE / "zh").documents)
        engine.wait()
        for number, turns in enumerate(conversations()):
            chat = engine.session(f"chat-{number}", knowledge=["library"])
            previous = ""
            for question, answer, reply in turns:
                assert sum(answer in text for text in plain.texts) == 1, answer
                contexts = [chat.context(question, budget=budget) for budget in BUDGETS]
                both = f"{previous} {question}"
                prompts = {
                    "Moorline": [context.messages[-1]["content"] for context in contexts],
                    "BM25": plain.prompts(plain.bm25, question),
                    "BM25, with the previous question": plain.prompts(plain.bm25, both),
                    "Cosine": plain.prompts(plain.cosine, question),
                    "Cosine, with the previous question": plain.prompts(plain.cosine, both),
                }
                language = (
                    "English" if answer.replace("£", "").replace("€", "").isascii() else "Chinese"
                )
                for method, texts in prompts.items():
                    results = [answer in text for text in texts]
                    for group in ("All", language, "Later turns" if previous else "First turns"):
                        held[method][group].append(results)
                chat.extend(
                    [{"role": "user", "content": question}, {"role": "assistant", "content": reply}]
                )
                engine.wait()
                previous = question

    groups = sorted(held["Moorline"].items())
    print(f"Percent held at {' / '.join(map(str, BUDGETS))} tokens, {len(plain.texts)} passages\n")
    print("| |", " | ".join(f"{name} ({len(rows)})" for name, rows in groups), "|")
    print("|---" * (len(groups) + 1) + "|")
    for method, results in held.items():
        shares = (100 * np.mean(results[name], axis=0) for name, _ in groups)
        print(
            f"| {method} |", " | ".join(" / ".join(f"{s:.0f}" for s in row) for row in shares), "|"
        )


if __name__ == "__main__":
    main()
