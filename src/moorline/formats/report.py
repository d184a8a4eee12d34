"""What an import brought in, and what it skipped and why."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from moorline.errors import InvalidInputError


@dataclass(frozen=True, slots=True)
class Imported:
    """A conversation that is now in the store."""

    file: str
    format: str
    session_id: str
    name: str
    title: str
    status: Literal["new", "extended", "unchanged"]
    messages: int
    """How many this import added."""
    nodes: int
    """The same, with notes, documents and memories."""


@dataclass(frozen=True, slots=True)
class Skipped:
    file: str
    reason: str
    item: str = ""
    """The part of the file that was skipped, unless all of it was."""

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.file, self.item, self.reason)))


@dataclass(frozen=True, slots=True)
class Progress:
    file: str
    fraction: float
    """Of all the bytes to read."""
    conversations: int
    documents: int


@dataclass(slots=True)
class Report:
    conversations: list[Imported] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    """The files that were added to the session or knowledge base, or replaced there."""
    unchanged: list[str] = field(default_factory=list)
    """The documents that were there already."""
    skipped: list[Skipped] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    """Parts of the imported conversations that are not turns, such as reasoning steps."""
    warnings: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        counts = Counter(imported.status for imported in self.conversations)
        messages = sum(imported.messages for imported in self.conversations)
        others = sum(imported.nodes for imported in self.conversations) - messages
        lines = []
        if counts:
            states = ", ".join(f"{count:,} {status}" for status, count in counts.items())
            added = f"Added {counted(messages, 'message')}"
            added += f" and {counted(others, 'other node')}." if others else "."
            lines.append(f"Conversations: {states}. {added}")
        if self.documents or self.unchanged:
            same = f", {len(self.unchanged):,} unchanged" if self.unchanged else ""
            lines.append(f"Documents: {len(self.documents):,} added{same}.")
        if self.left_out:
            parts = ", ".join(f"{what} ({count:,})" for what, count in self.left_out.items())
            lines.append(f"Left out: {parts}.")
        lines = lines or ["Nothing was imported."]
        lines += [f"Warning: {warning}" for warning in self.warnings]
        return "\n".join(lines + self._skips())

    def _skips(self) -> list[str]:
        alike: dict[tuple[str, str], list[Skipped]] = {}
        for skip in self.skipped:
            alike.setdefault((skip.file, skip.reason), []).append(skip)
        return [
            f"Skipped {first}" + (f" (and {len(rest):,} more like it)" if rest else "")
            for first, *rest in alike.values()
        ]


class NothingImportedError(InvalidInputError):
    """No file held anything that could come in. The message and `report` say why."""

    def __init__(self, report: Report) -> None:
        super().__init__(str(report))
        self.report = report


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
