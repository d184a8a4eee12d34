"""Zip archives, which are read in place and never unpacked to disk."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo

from moorline.errors import InvalidInputError, LimitError
from moorline.phrases.problems import Problem

ARCHIVE_MEMBERS = 200_000
ARCHIVE_RATIO = 200
_ANY_RATIO_BYTES = 20_000_000
ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_ENCRYPTED = 0x1
_SIGNS_OF_A_DOCUMENT = {"[Content_Types].xml", "mimetype"}


def is_document(archive: ZipFile) -> bool:
    """Office, OpenDocument and EPUB files are zips too."""
    return not _SIGNS_OF_A_DOCUMENT.isdisjoint(archive.namelist())


@contextmanager
def open_archive(stream: IO[bytes]) -> Iterator[ZipFile]:
    try:
        with reading_archive():
            # macOS writes names in UTF-8 and does not say so.
            archive = ZipFile(stream, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        raise InvalidInputError(Problem.ARCHIVE_NAMES_NOT_UTF8()) from None
    with reading_archive(), archive:
        if len(archive.infolist()) > ARCHIVE_MEMBERS:
            raise LimitError(Problem.ARCHIVE_TOO_MANY_FILES(limit=ARCHIVE_MEMBERS))
        yield archive


@contextmanager
def reading_archive() -> Iterator[None]:
    try:
        yield
    except (BadZipFile, EOFError, zlib.error):
        raise InvalidInputError(Problem.ARCHIVE_DAMAGED()) from None
    except NotImplementedError:
        raise InvalidInputError(Problem.ARCHIVE_COMPRESSION_UNKNOWN()) from None


def check_members(members: Sequence[ZipInfo], most_bytes: int) -> None:
    """Refuse before reading. `zipfile` never gives more than the size that a member declares."""
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise InvalidInputError(Problem.ARCHIVE_ENCRYPTED())
    size = sum(member.file_size for member in members)
    if size > most_bytes:
        raise LimitError(
            Problem.ARCHIVE_TOO_LARGE(megabytes=size // 10**6, limit=most_bytes // 10**6)
        )
    if size > max(_ANY_RATIO_BYTES, ARCHIVE_RATIO * sum(m.compress_size for m in members)):
        raise LimitError(Problem.ARCHIVE_TOO_DENSE(ratio=ARCHIVE_RATIO))
