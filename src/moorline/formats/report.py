"""What an import brought in, and what it skipped and why."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from moorline.documents.choosing import REASONS, Excluded
from moorline.errors import InvalidInputError
from moorline.phrases.phrase import Phrase

_NAMES_SHOWN = 10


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
    reason: Phrase
    item: str = ""
    """The part of the file that was skipped, unless all of it was."""

    @property
    def phrase(self) -> Phrase:
        return self.reason.at(self.item).at(self.file)

    def __str__(self) -> str:
        return str(self.phrase)


@dataclass(frozen=True, slots=True)
class Replaced:
    """A document whose file took the place of another text, which `revert` brings back."""

    file: str
    session: str
    """The id of its session or knowledge base."""
    node: str
    version: int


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
    nodes: list[str] = field(default_factory=list)
    """The id of each of `documents`."""
    replaced: list[Replaced] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    """The files that did not come in because they would have replaced a document."""
    excluded: list[Excluded] = field(default_factory=list)
    """The files and folders that were left out on purpose, such as keys and dependencies."""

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
            lines.append(f"Documents: {self._document_counts()}.")
        if self.replaced:
            lines.append(f"Replaced: {_some([replaced.file for replaced in self.replaced])}")
        if self.left_out:
            parts = ", ".join(f"{what} ({count:,})" for what, count in self.left_out.items())
            lines.append(f"Left out: {parts}.")
        lines = lines or ["Nothing was imported."]
        lines += [f"Warning: {warning}" for warning in self.warnings]
        return "\n".join(lines + self.omissions() + self._skips())

    def omissions(self) -> list[str]:
        """A line for each kind of file that was kept out on purpose."""
        lines = []
        if self.refused:
            lines.append(f"Refused (would replace a different text): {_some(self.refused)}")
        for reason, wording in REASONS.items():
            if paths := [left.path for left in self.excluded if left.reason == reason]:
                lines.append(f"Left out ({wording}): {_some(paths)}")
        return lines

    def _document_counts(self) -> str:
        counts = {
            "added": len(self.documents) - len(self.replaced),
            "replaced": len(self.replaced),
            "unchanged": len(self.unchanged),
        }
        return ", ".join(f"{n:,} {what}" for what, n in counts.items() if n or what == "added")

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

    general_code = "nothing_imported"

    def __init__(self, report: Report) -> None:
        super().__init__(str(report))
        self.report = report


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _some(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
