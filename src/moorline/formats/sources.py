"""The files of an import: from paths, folders, uploads and zip archives, each as a stream."""

import io
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, TypeAlias
from zipfile import ZipFile

from moorline.documents import Selection
from moorline.documents.archives import check_members, reading_archive
from moorline.documents.choosing import CONVERSATIONS, Choice, Excluded, choose, steps_of
from moorline.errors import InvalidInputError
from moorline.phrases.problems import Problem

ARCHIVE_BYTES = 4_000_000_000


@dataclass(frozen=True, slots=True)
class Upload:
    """A file that is not on disk: its bytes, or a binary stream that can seek."""

    name: str
    data: bytes | IO[bytes]
    folder: str = ""
    """The name of the folder that it came from. `name` is then its path in there."""

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.name}" if self.folder else self.name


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
    screened: bool = True


class GivenFiles:
    """All that was given to one import, since a file may be left out for what is beside it."""

    def __init__(self, given: Sequence[Given], allow_secrets: bool) -> None:
        self._allow_secrets = allow_secrets
        self._on_disk = Selection((g for g in given if not isinstance(g, Upload)), allow_secrets)
        self.excluded = self._on_disk.excluded
        self._uploaded: defaultdict[str, list[str]] = defaultdict(list)
        for upload in (g for g in given if isinstance(g, Upload)):
            self._uploaded[upload.folder].append(_judged_name(upload))
        self._wanted: dict[str, set[str]] = {}

    def of(self, given: Given) -> list[Source]:
        if isinstance(given, Upload):
            return [self._source_of(given)] if self._is_wanted(given) else []
        before = len(self.excluded)
        sources = [
            Source(
                str(path),
                path.stat().st_size,
                partial(_binary, path),
                title,
                str(path.resolve()),
                screened,
            )
            for path, title, screened in self._on_disk.files_in(given)
        ]
        if not sources and len(self.excluded) == before:
            raise InvalidInputError(Problem.FOLDER_EMPTY())
        return sources

    def _is_wanted(self, upload: Upload) -> bool:
        if (folder := upload.folder) not in self._wanted:
            choice = choose_uploads(self._uploaded[folder], folder, self._allow_secrets)
            self._wanted[folder] = set(choice.wanted)
            self.excluded += choice.excluded
        return _judged_name(upload) in self._wanted[folder]

    def _source_of(self, upload: Upload) -> Source:
        stream = io.BytesIO(upload.data) if isinstance(upload.data, bytes) else upload.data
        size = stream.seek(0, os.SEEK_END)
        stream.seek(0)
        is_named = not upload.folder and len(steps_of(_judged_name(upload))) == 1
        path, screened = upload.path, not (is_named and self._allow_secrets)
        return Source(path, size, lambda: nullcontext(stream), path, path, screened)


def choose_uploads(names: Sequence[str], folder: str, allow_secrets: bool = False) -> Choice:
    """Among paths within `folder`, or with none, among files and folders given by name."""
    choice = choose(names, named=not folder, allow_secrets=allow_secrets)
    return Choice(choice.wanted, _within(folder, choice.excluded))


def members_of(archive: ZipFile, outer: Source) -> tuple[list[Source], list[Excluded]]:
    """An archive is read like a folder, except that an export gives its conversations alone."""
    # Windows PowerShell writes backslashes.
    names = {member.filename.replace("\\", "/"): member for member in archive.infolist()}
    files = {PurePosixPath(name): m for name, m in names.items() if not name.endswith("/")}
    choice = choose(list(names))
    accounts = (left.path for left in choice.excluded if left.reason == "account")
    exports = {PurePosixPath(path).parent for path in accounts}
    paths = []
    for path in filter(files.__contains__, dict.fromkeys(map(PurePosixPath, choice.wanted))):
        folders = PurePosixPath(*steps_of(str(path))).parents
        if CONVERSATIONS.fullmatch(path.name) or exports.isdisjoint(folders):
            paths.append(path)
        else:
            choice.excluded.append(Excluded(str(path), "export"))
    check_members([files[path] for path in paths], ARCHIVE_BYTES)

    @contextmanager
    def opened(path: PurePosixPath) -> Iterator[IO[bytes]]:
        with reading_archive(), archive.open(files[path]) as member:
            yield member

    members = [
        Source(
            f"{outer.name}/{p}",
            files[p].file_size,
            partial(opened, p),
            str(p),
            f"{outer.origin}/{p}",
        )
        for p in paths
    ]
    return members, _within(outer.name, choice.excluded)


def _within(folder: str, excluded: list[Excluded]) -> list[Excluded]:
    return [Excluded(f"{folder}/{e.path}", e.reason) for e in excluded] if folder else excluded


def _judged_name(upload: Upload) -> str:
    """An absolute path names one file, wherever that happens to be kept."""
    path = PureWindowsPath(upload.name)
    return path.name if path.root and not upload.folder else upload.name.rstrip("/\\")


def _binary(path: Path) -> IO[bytes]:
    return path.open("rb")
