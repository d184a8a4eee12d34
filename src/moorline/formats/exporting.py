"""Sessions as a file. Sensitive values leave in clear only on request."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Final

from moorline.base_session import BaseSession
from moorline.errors import InvalidInputError
from moorline.formats import canvas, transcripts
from moorline.formats.snapshot import Snapshot
from moorline.phrases.problems import Problem
from moorline.store.replica import Replica
from moorline.store.vault import Vault
from moorline.text.placeholders import PLACEHOLDER

CURRENT: Final = "current"
"""As a focus: each session's current path."""

FORMATS: Final = {
    "moorline": ("application/json", ".moorline.json"),
    "canvas": ("application/json", ".canvas"),
    "markdown": ("text/markdown", ".md"),
    "openai": ("application/jsonl", ".jsonl"),
}
_WRITERS = {
    "canvas": canvas.write,
    "markdown": transcripts.write_markdown,
    "openai": transcripts.write_messages,
}
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Export:
    text: str
    media_type: str
    file_name: str
    masked: int
    """How many different values show as placeholders. Moorline's own format has them sealed."""


def export(
    sessions: BaseSession | Iterable[BaseSession],
    format: str = "moorline",
    *,
    focus: str | None = None,
    reveal: bool = False,
) -> Export:
    """Return sessions or knowledge bases as a file's text, in one of `FORMATS`.

    `focus` keeps to one path: that to a message, or `CURRENT`. By default all are written.
    Sensitive values are masked unless `reveal` is set. Raises `InvalidInputError` for an unknown
    format, a focus that it cannot take, or nothing to export, and `NotFoundError` for an unknown
    focus.
    """
    sessions = [sessions] if isinstance(sessions, BaseSession) else list(sessions)
    if format not in FORMATS:
        raise InvalidInputError(f"unknown format {format[:40]!r}; use one of {', '.join(FORMATS)}")
    if not sessions:
        raise InvalidInputError("there is no session to export")
    if focus and format == "moorline":
        raise InvalidInputError("Moorline's own format holds the whole graph, so it takes no focus")
    vault = sessions[0].replica.services.store.vault
    snapshots = [_snapshot(session.replica, focus) for session in sessions]
    if format == "moorline":
        from moorline.formats import native

        text = native.write(snapshots, vault, reveal=reveal)
    else:
        if not reveal:
            snapshots = [s.masked(partial(vault.mask, known=s.known)) for s in snapshots]
        text = _WRITERS[format](snapshots)
    if not text:
        raise InvalidInputError(Problem.NOTHING_TO_EXPORT())
    # UTF-8 cannot hold half an emoji, but JSON can spell it.
    text = _HALF_CHARACTER.sub(
        lambda half: "\ufffd" if format == "markdown" else f"\\u{ord(half[0]):x}", text
    )
    media_type, ending = FORMATS[format]
    masked = len(set(PLACEHOLDER.findall(text)))
    return Export(text, media_type, _stem(snapshots, vault) + ending, masked)


def _snapshot(replica: Replica, focus: str | None) -> Snapshot:
    with replica.read():
        graph = replica.graph
        if focus == CURRENT:
            focus = replica.info.head
        elif focus and graph[focus].kind != "message":
            raise InvalidInputError(f"a path ends at a message, not at a {graph[focus].kind}")
        return Snapshot(replica.info, list(graph.nodes), list(graph.edges()), focus, replica.known)


def _stem(snapshots: Sequence[Snapshot], vault: Vault) -> str:
    """A file's name shows in more places than its content, so it is always masked."""
    if len(snapshots) > 1:
        return "sessions"
    info, known = snapshots[0].info, snapshots[0].known
    words = re.findall(
        r"\w+", PLACEHOLDER.sub("", vault.mask(info.title or info.name, known=known))
    )
    return "-".join(words)[:60] or "session"
