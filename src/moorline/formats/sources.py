"""The files of an import: from paths, folders, uploads and zip archives, each as a stream."""

import io
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, TypeAlias
from zipfile import ZipFile

from moorline.documents import files_in
from moorline.documents.archives import check_members, reading_archive
from moorline.documents.folders import material_among

ARCHIVE_BYTES = 4_000_000_000

_CONVERSATIONS = re.compile(r"conversations(-\d+)?\.json", re.IGNORECASE)
# What else ChatGPT and Claude put in an export: the account's details, and the chats once more.
_COMPANIONS = re.compile(
    r"chat\.html|(users?|user_settings|projects|memories|message_feedback|model_comparisons|sora"
    r"|shared_conversations|group_chats|shopping|export_manifest|library_files"
    r"|conversation_asset_file_names)\.json",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Upload:
    """A file that is not on disk: its bytes, or a binary stream that can seek."""

    name: str
    data: bytes | IO[bytes]


Given: TypeAlias = str | os.PathLike[str] | Upload


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    title: str
    """What a document is called: its path within the folder or archive."""
    origin: str
    """A document replaces the one with the same origin."""


def sources_of(given: Given) -> Iterator[Source]:
    if isinstance(given, Upload):
        stream = io.BytesIO(given.data) if isinstance(given.data, bytes) else given.data
        size = stream.seek(0, os.SEEK_END)
        stream.seek(0)
        yield Source(given.name, size, lambda: nullcontext(stream), given.name, given.name)
        return
    root, paths = Path(given).expanduser(), list(files_in(given))
    companions = _companions(paths)
    for path in paths:
        if path not in companions:
            title = path.relative_to(root).as_posix() if root.is_dir() else path.name
            size, origin = path.stat().st_size, str(path.resolve())
            yield Source(str(path), size, partial(_binary, path), title, origin)


def members_of(archive: ZipFile, outer: Source) -> list[Source]:
    """An archive is read like a folder, except that an export gives its conversations alone."""
    # Windows PowerShell writes backslashes.
    names = {member.filename.replace("\\", "/"): member for member in archive.infolist()}
    files = {PurePosixPath(name): m for name, m in names.items() if not name.endswith("/")}
    paths = material_among(files)
    exports = {path.parent for path in _companions(paths)}
    paths = [p for p in paths if _CONVERSATIONS.fullmatch(p.name) or exports.isdisjoint(p.parents)]
    check_members([files[path] for path in paths], ARCHIVE_BYTES)

    @contextmanager
    def opened(path: PurePosixPath) -> Iterator[IO[bytes]]:
        with reading_archive(), archive.open(files[path]) as member:
            yield member

    return [
        Source(
            f"{outer.name}/{p}",
            files[p].file_size,
            partial(opened, p),
            str(p),
            f"{outer.origin}/{p}",
        )
        for p in paths
    ]


def _companions(paths: Sequence[PurePath]) -> set[PurePath]:
    exports = {path.parent for path in paths if _CONVERSATIONS.fullmatch(path.name)}
    return {path for path in paths if path.parent in exports and _COMPANIONS.fullmatch(path.name)}


def _binary(path: Path) -> IO[bytes]:
    return path.open("rb")
