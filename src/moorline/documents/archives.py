"""Zip archives, which are read in place and never unpacked to disk."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo

from moorline.errors import InvalidInputError, LimitError

ARCHIVE_MEMBERS = 200_000
ARCHIVE_RATIO = 200
_ANY_RATIO_BYTES = 20_000_000
_ENCRYPTED = 0x1


@contextmanager
def open_archive(stream: IO[bytes]) -> Iterator[ZipFile]:
    with reading_archive(), ZipFile(stream) as archive:
        if len(archive.infolist()) > ARCHIVE_MEMBERS:
            raise LimitError(f"an archive may hold at most {ARCHIVE_MEMBERS:,} files")
        yield archive


@contextmanager
def reading_archive() -> Iterator[None]:
    try:
        yield
    except (BadZipFile, EOFError, zlib.error):
        raise InvalidInputError("it is truncated or damaged") from None
    except NotImplementedError:
        raise InvalidInputError("its kind of compression cannot be read; zip it again") from None


def check_members(members: Sequence[ZipInfo], most_bytes: int) -> None:
    """Refuse before reading. `zipfile` never gives more than the size that a member declares."""
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise InvalidInputError("it is encrypted; zip it again with no password")
    size = sum(member.file_size for member in members)
    if size > most_bytes:
        raise LimitError(
            f"it unpacks to {size // 10**6:,} MB; the limit is {most_bytes // 10**6:,}"
        )
    if size > max(_ANY_RATIO_BYTES, ARCHIVE_RATIO * sum(m.compress_size for m in members)):
        raise LimitError(f"it unpacks to more than {ARCHIVE_RATIO} times its size")
