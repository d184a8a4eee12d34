"""Import, undoing a replacement, and export."""

import asyncio
import io
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Annotated, Literal
from urllib.parse import quote

from anyio import to_thread
from fastapi import Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import Field
from typing_extensions import TypedDict

from moorline import formats, limits
from moorline.base_session import BaseSession
from moorline.documents.archives import ARCHIVE_MEMBERS
from moorline.documents.choosing import Choice
from moorline.errors import InvalidInputError, StoreError
from moorline.formats.sources import choose_uploads
from moorline.phrases.phrase import Phrase
from moorline.phrases.problems import Problem
from moorline.server.access import Caller
from moorline.server.failures import Coding, coding, phrase_of
from moorline.server.rest.routing import AnySession, Body, Signed, encoded, new_router
from moorline.server.rest.shapes import Node, node_of
from moorline.server.state import Shared, State

router = new_router("files")

Name = Annotated[str, Query(max_length=limits.NAME_CHARACTERS)]
_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_PROGRESS_SECONDS = 0.2


class Skipped(Coding):
    item: str
    reason: str


class FileReport(Coding):
    """`documents` counts those in `replaced` too. `code` is that of `error`, or empty."""

    file: str
    format: str | None
    sessions: list[str]
    nodes: list[str]
    conversations: int
    messages: int
    documents: int
    unchanged: int
    replaced: list[formats.Replaced]
    refused: list[str]
    excluded: list[formats.Excluded]
    skipped: list[Skipped]
    warnings: list[str]
    error: str | None


class ImportProgress(TypedDict):
    """In bytes of the file."""

    type: Literal["progress"]
    done: int
    total: int


class ImportEnd(TypedDict):
    type: Literal["report"]
    report: FileReport


class Offer(Body):
    folder: str = Field(
        default="",
        max_length=limits.LABEL_CHARACTERS,
        description="The folder that the paths are in. With none, they were picked one by one.",
    )
    paths: list[Annotated[str, Field(max_length=limits.LABEL_CHARACTERS)]] = Field(
        max_length=ARCHIVE_MEMBERS, description="A folder's path ends with a slash."
    )


class Reversion(Body):
    version: int | None = Field(
        default=None, description="If the node has changed since, it is a 409."
    )


class JsonLines(StreamingResponse):
    media_type = "application/x-ndjson"


@router.post(
    "/import",
    response_class=JsonLines,
    responses={200: {"model": ImportProgress | ImportEnd, "description": "One object a line"}},
    openapi_extra={"requestBody": {"content": _BYTES}},
)
async def import_file(
    request: Request,
    caller: Signed,
    state: Shared,
    filename: Annotated[str, Query(min_length=1, max_length=limits.LABEL_CHARACTERS)],
    session: Name = "",
    project: Name = "",
    knowledge: Name = "",
    folder: Annotated[str, Query(max_length=limits.LABEL_CHARACTERS)] = "",
    existing: formats.Existing = "replace",
    allow_secrets: bool = False,
) -> Response:
    """The body is one file. A chat export becomes sessions, in `project` if one is given.

    Anything else is a document, for the session with the id `session` or the knowledge base
    with the name `knowledge`. A file that cannot be read gives a report with an `error`.

    A file from a `folder` has its path in there as its `filename`. `existing` says what a
    document does to a different one of the same name; "keep" keeps both.
    """
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise InvalidInputError("send the file itself as the body, not a form that holds it")
    into = await to_thread.run_sync(_destination, state, caller, session, knowledge)
    # In memory, since a temporary file would hold sensitive values in clear.
    data = io.BytesIO()
    async for chunk in request.stream():
        data.write(chunk)
    size, done = data.tell(), 0

    def note(progress: formats.Progress) -> None:
        nonlocal done
        done = round(progress.fraction * size)
        if state.closing.is_set():
            raise StoreError(Problem.IMPORT_INTERRUPTED())

    upload = formats.Upload(filename, data, folder)
    bring_in = partial(
        formats.import_files,
        state.engine,
        upload,
        owner=caller.owner,
        project=project,
        into=into,
        progress=note,
        existing=existing,
        allow_secrets=allow_secrets,
    )
    work = asyncio.ensure_future(to_thread.run_sync(_reported, upload.path, bring_in))

    async def lines() -> AsyncIterator[bytes]:
        while not work.done():
            yield encoded(ImportProgress(type="progress", done=done, total=size)) + b"\n"
            await asyncio.wait([work], timeout=_PROGRESS_SECONDS)
        yield encoded(ImportEnd(type="report", report=work.result())) + b"\n"

    return JsonLines(lines())


@router.post("/import/choose")
def choose_files(offer: Offer) -> Choice:
    """Which of some files are worth uploading, and which folders worth looking into.

    Give all of a folder's entries together, since some are left out for what is beside them.
    """
    return choose_uploads(offer.paths, offer.folder)


@router.post("/sessions/{session}/nodes/{node}/revert")
def revert_node(node: str, given: Reversion, session: AnySession) -> Node:
    """Give a document the text that it had before it was last replaced or edited."""
    return node_of(session.revert(node, version=given.version))


@router.get(
    "/sessions/{session}/export",
    response_class=Response,
    responses={200: {"content": {"*/*": {}}, "description": "A file"}},
)
def export_session(
    session: AnySession,
    format: Literal["moorline", "canvas", "markdown", "openai"] = "moorline",
    focus: str | None = None,
    reveal: bool = False,
) -> Response:
    """With `focus`, only the path to that message.

    Sensitive values are masked unless `reveal` is set; `X-Moorline-Masked` says how many.
    """
    file = formats.export(session, format, focus=focus, reveal=reveal)
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.file_name, safe='')}",
        "X-Moorline-Masked": str(file.masked),
    }
    return Response(file.text, media_type=file.media_type, headers=headers)


def _destination(state: State, caller: Caller, session: str, knowledge: str) -> BaseSession | None:
    if knowledge:
        return state.engine.knowledge(knowledge, owner=caller.owner)
    return state.engine.open(session, owner=caller.owner) if session else None


def _reported(name: str, bring_in: Callable[[], formats.Report]) -> FileReport:
    report, error = formats.Report(), Phrase("")
    try:
        report = bring_in()
    except formats.NothingImportedError as nothing:
        report = nothing.report
        causes = [*(skip.phrase for skip in report.skipped), *report.omissions(), nothing.phrase]
        error = Phrase.of(causes[0], nothing.code)
    except Exception as failure:
        error = phrase_of(failure).at(name)
    fresh = [chat for chat in report.conversations if chat.status != "unchanged"]
    return {
        "file": name,
        "format": report.conversations[0].format if report.conversations else None,
        "sessions": [chat.session_id for chat in fresh],
        "nodes": report.nodes,
        "conversations": len(fresh),
        "messages": sum(chat.messages for chat in fresh),
        "documents": len(report.documents),
        "unchanged": len(report.unchanged) + len(report.conversations) - len(fresh),
        "replaced": report.replaced,
        "refused": report.refused,
        "excluded": report.excluded,
        "skipped": [
            {"item": skip.item or skip.file, "reason": str(skip.reason), **coding(skip.reason)}
            for skip in report.skipped
        ],
        "warnings": report.warnings,
        "error": str(error) or None,
        **coding(error),
    }
