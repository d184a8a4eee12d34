"""Import of chat exports and documents, and export of sessions."""

import os
from collections.abc import Callable, Iterable

from moorline.base_session import BaseSession
from moorline.documents.choosing import Excluded
from moorline.engine import Engine
from moorline.formats.exporting import CURRENT, FORMATS, Export, export
from moorline.formats.importing import Importer
from moorline.formats.merging import Merger
from moorline.formats.report import (
    Imported,
    NothingImportedError,
    Progress,
    Replaced,
    Report,
    Skipped,
)
from moorline.formats.sources import Given, Upload
from moorline.settings import LOCAL_OWNER
from moorline.store.filing import Existing, check_existing

__all__ = [
    "CURRENT",
    "FORMATS",
    "Excluded",
    "Existing",
    "Export",
    "Imported",
    "NothingImportedError",
    "Progress",
    "Replaced",
    "Report",
    "Skipped",
    "Upload",
    "export",
    "import_files",
]


def import_files(
    engine: Engine,
    paths: Given | Iterable[Given],
    *,
    owner: str = LOCAL_OWNER,
    user: str = "",
    project: str = "",
    into: BaseSession | None = None,
    lone_chat_into: BaseSession | None = None,
    progress: Callable[[Progress], object] | None = None,
    existing: Existing = "replace",
    allow_secrets: bool = False,
) -> Report:
    """Bring in files, folders, archives and uploads, and return what became of each.

    Each conversation becomes a session of `owner`, `user` and `project`, and documents go to
    `into`. A conversation that is alone in its file goes to `lone_chat_into`, if that is given.
    `progress` is called as the work advances. `existing` and `allow_secrets` are as for
    `add_files`. What cannot be read is in the report; if that is everything, it raises
    `NothingImportedError`.
    """
    check_existing(existing)
    runtime = engine.runtime
    merger = Merger(runtime.replicas, owner, user, project)
    given = [paths] if isinstance(paths, str | os.PathLike | Upload) else list(paths)
    with runtime.worker.giving_way():
        importer = Importer(merger, runtime.store.vault, into, progress, lone_chat_into, existing)
        return importer.run(given, allow_secrets)
