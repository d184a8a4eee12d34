"""Divides a path into what came before the question, the question, and the tool loop after it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from moorline.graph.graph import Path, Voice
from moorline.graph.node import Node, Shift
from moorline.wire import calls_of


@dataclass(frozen=True, slots=True)
class Frame:
    path: Path
    question: Node | None
    asked_at: int
    """The question's depth, which for a new one is the length of the path."""
    newest: list[Node]
    """The tool calls that the path ends with, and their results."""
    system: list[Node]

    @classmethod
    def of(cls, path: Path, question: Node | None) -> Self:
        """With no `question`, the newest user message on the path is continued."""
        present = path.sizes() > 0
        system = path.graph.select(path.seqs[path.said_by(Voice.SYSTEM) & present].tolist())
        if question:
            return cls(path, question, len(path), [], system)
        asked = np.flatnonzero(path.said_by(Voice.USER) & present)
        if not len(asked):
            return cls(path, None, -1, _newest_calls(path), system)
        return cls(path, path[int(asked[-1])], int(asked[-1]), _newest_calls(path), system)

    @property
    def history(self) -> Path:
        return self.path.until(max(self.asked_at, 0))

    @property
    def tokens(self) -> int:
        """Of the whole path and the question."""
        new = self.question.tokens if self.question and self.question.seq < 0 else 0
        return int(self.path.sizes().sum()) + new

    @property
    def chosen_topic(self) -> Shift | None:
        shift = self.question and self.question.shift
        return shift if shift and shift.chosen else None


def _newest_calls(path: Path) -> list[Node]:
    results: list[Node] = []
    for node in path.backwards():
        if node.sendable and calls_of(node.message):
            return [node, *reversed(results)]
        if path.graph.voices[node.seq] != Voice.TOOL:
            break
        if node.sendable:
            results.append(node)
    return []
