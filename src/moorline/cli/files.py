"""`moorline import`, `moorline revert` and `moorline export`."""

import shlex
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from moorline.cli.lookup import all_sessions, find_any_session, find_node, pick, session_for, short
from moorline.cli.options import (
    LOCAL,
    Db,
    Json,
    Owner,
    Project,
    open_engine,
    open_existing,
    option,
)
from moorline.cli.terminal import inert, note, one_line, progress, say, say_json, say_table
from moorline.errors import InvalidInputError

if TYPE_CHECKING:
    from moorline.formats import Report

commands = typer.Typer()

_LISTED = 10


@commands.command("import")
def import_(
    paths: Annotated[
        list[Path], typer.Argument(metavar="FILE", help="Chat exports, documents or folders.")
    ],
    session: Annotated[
        str | None,
        option("--session -s", "NAME", "For documents, and a file with a single conversation."),
    ] = None,
    knowledge: Annotated[
        str | None, option("--knowledge", "NAME", "The knowledge base for documents.")
    ] = None,
    project: Project = None,
    user: Annotated[str, option("--user", "NAME", "The end user whose chats they are.")] = "",
    existing: Annotated[
        Literal["replace", "refuse", "keep"],
        option(
            "--existing",
            "replace|refuse|keep",
            "For a document that differs from when it was added; keep has both. Default: replace.",
        ),
    ] = "replace",
    allow_secrets: Annotated[
        bool, typer.Option("--allow-secrets", help="Take key and account files that you name.")
    ] = False,
    wait: Annotated[bool, typer.Option("--wait", help="Finish all background work too.")] = False,
    as_json: Json = False,
    owner: Owner = LOCAL,
    db: Db = None,
) -> None:
    """Bring in chats and documents. A second import adds only what is new."""
    from moorline.formats import NothingImportedError, import_files

    with open_engine(db) as engine:
        known = {opened.id for opened in all_sessions(engine, owner)}
        chat = session_for(engine, session, owner, user) if session else None
        base = engine.knowledge(knowledge, owner=owner) if knowledge else None
        try:
            with progress("Importing") as advance:
                report = import_files(
                    engine,
                    paths,
                    owner=owner,
                    user=user,
                    project=project or "",
                    into=base or chat,
                    lone_chat_into=chat,
                    progress=lambda step: advance(step.fraction),
                    existing=existing,
                    allow_secrets=allow_secrets,
                )
            if chat:
                bases = [*chat.info.knowledge, knowledge] if knowledge else None
                chat.update(project=project, knowledge=bases)
        except NothingImportedError as error:
            causes = [*map(str, error.report.skipped[:_LISTED]), *error.report.omissions()]
            if any(left.reason == "secret" for left in error.report.excluded):
                causes.append("to send a secret to the model, name it and add --allow-secrets")
            raise InvalidInputError(f"nothing was imported. {'; '.join(causes)}") from None
        finally:
            for opened in filter(None, (base, chat)):
                if opened.id not in known and not (opened.nodes() or opened.info.knowledge):
                    engine.delete(opened)
        if as_json:
            say_json(asdict(report) | {"left_out": dict(report.left_out)})
        else:
            _show(report)
        if report.replaced:
            note(_how_to_undo(report, owner, db))
        homes = {conversation.session_id for conversation in report.conversations}
        if chat and homes - {chat.id}:
            note("--session takes only a conversation that is alone in its file.")
        if wait:
            note("Embedding, and drawing out facts and topics.")
            engine.wait()


@commands.command()
def revert(
    nodes: Annotated[list[str], typer.Argument(metavar="NODE", help="The documents' ids.")],
    session: Annotated[str, option("--session -s", "NAME", "Their session or knowledge base.")],
    owner: Owner = LOCAL,
    db: Db = None,
) -> None:
    """Give documents the text that they had before they were replaced."""
    with open_existing(db) as engine:
        opened = find_any_session(engine, session, owner)
        for node_id in dict.fromkeys([find_node(opened, node).id for node in nodes]):
            say(f"{opened.revert(node_id).title or short(node_id)} has its earlier text again.")


@commands.command()
def export(
    sessions: Annotated[
        list[str] | None,
        option(
            "--session -s", "NAME", "A session or knowledge base. May be repeated. Default: all."
        ),
    ] = None,
    format: Annotated[
        str | None,
        option(
            "--format -f", "NAME", "moorline, canvas, markdown or openai. Default: by -o's suffix."
        ),
    ] = None,
    output: Annotated[
        Path | None, option("--output -o", "FILE", "A file or a folder. Default: stdout.")
    ] = None,
    focus: Annotated[
        str | None, option("--focus", "NODE", "Only the path to this message, or `current`.")
    ] = None,
    reveal: Annotated[
        bool, typer.Option("--reveal", help="Write phone, ID and card numbers and keys in clear.")
    ] = False,
    owner: Owner = LOCAL,
    db: Db = None,
) -> None:
    """Write sessions to a file."""
    from moorline import formats

    endings = {ending: name for name, (_, ending) in formats.FORMATS.items()}
    format = (format or endings.get(output.suffix.lower() if output else "", "moorline")).lower()
    with open_existing(db) as engine:
        chosen = all_sessions(engine, owner)
        if sessions:
            chosen = list(dict.fromkeys(pick(chosen, reference) for reference in sessions))
        if focus and focus != formats.CURRENT:
            if len(chosen) != 1:
                raise InvalidInputError("--focus on a message needs exactly one --session")
            focus = find_node(chosen[0], focus).id
        written = formats.export(chosen, format, focus=focus, reveal=reveal)
    if output:
        file = output / written.file_name if output.is_dir() else output
        file.write_bytes(written.text.encode())
        note(f"Wrote {file}.")
    else:
        text = inert(written.text) if sys.stdout.isatty() else written.text
        sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()
    if written.masked:
        state = "sealed under this store's key" if format == "moorline" else "masked"
        note(f"Sensitive values {state}: {written.masked:,}. --reveal writes them in clear.")


def _show(report: "Report") -> None:
    if report.conversations:
        rows = [
            [short(c.session_id), c.name, one_line(c.title, 40), c.status, c.messages]
            for c in report.conversations[:_LISTED]
        ]
        say_table(["Id", "Session", "Title", "Status", ">Messages added"], rows)
        if more := len(report.conversations) - len(rows):
            say(f"… and {more:,} more, which `moorline sessions` lists.", "dim")
        say()
    say(str(report))


def _how_to_undo(report: "Report", owner: str, db: str | None) -> str:
    words = ["moorline", "revert", *(short(each.node) for each in report.replaced)]
    words += ["--session", short(report.replaced[0].session)]
    words += ["--owner", owner] if owner != LOCAL else []
    # The store's URL may hold a password, so it is not repeated.
    return f"To undo that{', with the same --db' if db else ''}: {shlex.join(words)}"
