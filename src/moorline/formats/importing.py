"""Walks through the files of an import. One that cannot be read does not stop the others."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import PurePath
from typing import IO, Any
from zipfile import ZipFile

from moorline.base_session import BaseSession
from moorline.documents.archives import ZIP_SIGNATURES, is_document, open_archive
from moorline.documents.choosing import Excluded, ExcludedError
from moorline.documents.reading import DOCUMENT_BYTES, reading_file
from moorline.errors import InvalidInputError
from moorline.formats.merging import Merger
from moorline.formats.readers import reader_for
from moorline.formats.records import records_in
from moorline.formats.report import (
    NothingImportedError,
    Progress,
    Replaced,
    Report,
    Skipped,
    counted,
)
from moorline.formats.sources import Given, GivenFiles, Source, Upload, members_of
from moorline.phrases.problems import Problem
from moorline.store.filing import Existing, File, store_file
from moorline.store.vault import Vault

_JSON = (".json", ".jsonl", ".ndjson", ".canvas")
_RECORDS_TO_TELL = 100


class Importer:
    def __init__(
        self,
        merger: Merger,
        vault: Vault,
        into: BaseSession | None,
        progress: Callable[[Progress], object] | None,
        lone_chat_into: BaseSession | None = None,
        existing: Existing = "replace",
    ) -> None:
        self._merger = merger
        self._vault = vault
        self._into = into
        self._lone_chat_into = lone_chat_into
        self._progress = progress
        self._existing = existing
        self._origins: set[str] = set()
        self._report = Report()
        self._fraction: Callable[[], float] = lambda: 0.0

    def run(self, given: Sequence[Given], allow_secrets: bool = False) -> Report:
        report, chosen, sources = self._report, GivenFiles(given, allow_secrets), list[Source]()
        for one in given:
            with self._skipping(one.path if isinstance(one, Upload) else str(one)):
                sources += chosen.of(one)
        report.excluded += chosen.excluded
        done, total = 0, sum(source.size for source in sources) or 1
        for source in sources:
            with self._skipping(source.name), source.open() as stream:
                self._fraction = _position_in(stream, done, total)
                self._read(source, stream, nested=False)
            done += source.size
            self._tell(source.name, done / total)
        if not (report.conversations or report.documents or report.unchanged):
            raise NothingImportedError(report)
        return report

    def _read(self, source: Source, stream: IO[bytes], *, nested: bool) -> None:
        start = stream.read(4096)
        stream.seek(0)
        suffix = PurePath(source.name).suffix.lower()
        if start.startswith(ZIP_SIGNATURES) and suffix != ".docx":
            with open_archive(stream) as archive:
                if not is_document(archive):
                    self._read_archive(source, archive, nested)
                    return
        is_json = start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"[", b"{"))
        if (is_json or suffix in _JSON) and self._read_chats(source, stream, suffix in _JSON):
            return
        if not self._into:
            problem = Problem.EXPORT_KIND_UNKNOWN if suffix in _JSON else Problem.NOT_A_CHAT_EXPORT
            raise InvalidInputError(problem())
        stream.seek(0)
        self._add_document(self._into, source, stream.read(min(source.size, DOCUMENT_BYTES) + 1))

    def _add_document(self, session: BaseSession, source: Source, data: bytes) -> None:
        report, file = self._report, File(source.title, data, source.origin, source.screened)
        # Two files of one import are never versions of each other, whatever they are called.
        existing = "keep" if source.origin in self._origins else self._existing
        try:
            node, outcome = store_file(session.replica, file, existing)
        except ExcludedError as error:
            report.excluded.append(Excluded(source.name, error.reason))
            return
        except InvalidInputError as error:
            raise InvalidInputError(error.phrase.apart_from(source.title)) from None
        self._origins.add(source.origin)
        if outcome == "refused":
            report.refused.append(source.name)
            return
        if outcome == "unchanged":
            report.unchanged.append(source.name)
        else:
            report.documents.append(source.name)
            report.nodes.append(node.id)
        if outcome == "replaced":
            report.replaced.append(Replaced(source.name, session.id, node.id, node.version))
        report.warnings += [f"{source.name}: {text}" for text in node.metadata.get("warnings", ())]

    def _read_archive(self, source: Source, archive: ZipFile, nested: bool) -> None:
        if nested:
            raise InvalidInputError(Problem.ARCHIVE_NESTED())
        members, excluded = members_of(archive, source)
        self._report.excluded += excluded
        if not (members or excluded):
            raise InvalidInputError(Problem.ARCHIVE_EMPTY())
        for member in members:
            with self._skipping(member.name), member.open() as inner:
                self._read(member, inner, nested=True)
            self._tell(member.name, self._fraction())

    def _read_chats(self, source: Source, stream: IO[bytes], claims_json: bool) -> bool:
        """False if the file turns out to be something else, such as a package's manifest."""
        records, first = records_in(stream), []
        for record in records:
            first.append(record)
            if reader_for(record, self._vault):
                break
            # Prose may open with a bracket too, and quote a chat further down.
            is_prose = isinstance(record, InvalidInputError) and not claims_json
            if is_prose or len(first) == _RECORDS_TO_TELL:
                return False
        else:
            if errors := [record for record in first if isinstance(record, InvalidInputError)]:
                raise errors[0]
            return False
        if home := self._lone_chat_into:
            first += islice(records, 1)
        for number, record in enumerate(chain(first, records), 1):
            if isinstance(record, InvalidInputError):
                self._report.skipped.append(Skipped(source.name, record.phrase))
                continue
            with self._skipping(source.name, _item(number, record)):
                self._merge(source, record, home if len(first) == 1 else None)
            self._tell(source.name, self._fraction())
        return True

    def _merge(self, source: Source, record: Any, home: BaseSession | None) -> None:
        read = reader_for(record, self._vault)
        conversation = read(record) if read else None
        if not conversation or not (conversation.nodes or conversation.session):
            raise InvalidInputError(Problem.EXPORT_HAS_NO_MESSAGES())
        if conversation.format == "canvas":
            conversation.title = PurePath(source.name).stem
        imported = self._merger.merge(conversation, source.name, home.info if home else None)
        self._report.conversations.append(imported)
        if imported.status != "unchanged":
            self._report.left_out += conversation.left_out
        if conversation.locked:
            self._report.warnings.append(
                f"{source.name}: {imported.name}: placeholders remain in "
                f"{counted(conversation.locked, 'text')} sealed with another store's key; import "
                "into a store with that key, or export with the sensitive values revealed"
            )

    @contextmanager
    def _skipping(self, file: str, item: str = "") -> Iterator[None]:
        try:
            with reading_file():
                yield
        except InvalidInputError as error:
            self._report.skipped.append(Skipped(file, error.phrase.apart_from(file), item))

    def _tell(self, file: str, fraction: float) -> None:
        if self._progress:
            counts = len(self._report.conversations), len(self._report.documents)
            self._progress(Progress(file, fraction, *counts))


def _item(number: int, record: object) -> str:
    title = isinstance(record, dict) and (record.get("title") or record.get("name"))
    return f"conversation {number}" + (f" ({str(title)[:60]!r})" if title else "")


def _position_in(stream: IO[bytes], done: int, total: int) -> Callable[[], float]:
    return lambda: (done + stream.tell()) / total
