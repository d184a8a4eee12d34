"""Documents with conversations about them, read from recall_documents_*.txt."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from moorline.recall import Entry
from moorline.text.passages import split
from moorline.text.terms import terms
from moorline.text.tokens import o200k


class Asked(NamedTuple):
    document: int
    question: str
    answer: str


def read(language: str) -> tuple[list[str], list[list[Asked]]]:
    """The documents as Markdown, and the conversations."""
    text = Path(__file__).with_name(f"recall_documents_{language}.txt").read_text("utf-8")
    documents: list[str] = []
    conversations: list[list[Asked]] = []
    for number, block in enumerate(text.split("\n\n")[1:]):
        lines = block.splitlines()
        documents.append("\n\n".join(line for line in lines if line[0] not in "?>"))
        for line in lines:
            if line[0] == "?":
                conversations.append([])
            if line[0] in "?>":
                conversations[-1].append(Asked(number, *line[2:].split(" | ")))
    return documents, conversations


def as_entry(document: str, by_paragraph: bool) -> Entry:
    """As the engine indexes it, with its title's terms in every passage."""
    title, *paragraphs = document.split("\n\n")
    passages = []
    for text in paragraphs if by_paragraph else [document]:
        at = document.index(text)
        for passage in split(text, "prose", o200k):
            found_by = " ".join([passage.terms, *terms(title)])
            passages.append(
                replace(passage, start=at + passage.start, end=at + passage.end, terms=found_by)
            )
    return Entry(document, tuple(passages), "doc", document=True)
