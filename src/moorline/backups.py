"""Backs a store up, restores it, and moves it to another database, each time with its key.

A backup is a ZIP of a SQLite store and its key file, so it is also of use when simply unpacked.
"""

import os
import shutil
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from moorline.errors import ConflictError, InvalidInputError, StoreError
from moorline.store import copying, erasures, keys, revocations
from moorline.store.copying import Contents
from moorline.store.database import DamagedError, Database, database_url
from moorline.store.migrations import VERSIONS, upgrade, version_of
from moorline.store.probing import damage, existing
from moorline.store.refreshing import refresh
from moorline.store.vault import Vault, fingerprint

_STORE, _KEY = "moorline.db", "moorline.db.key"


@dataclass(frozen=True, slots=True)
class Copied:
    contents: Contents
    notes: list[str]
    """What became of the key, and anything else that the user must know."""


def backup(db: str, file: Path, *, key: str | None = None, with_key: bool = True) -> Copied:
    """Write the store `db` to a new `file`, as it stands at one moment. It may be in use.

    `key` is the store's, if that is not in its key file. Returns what was copied. Raises
    `ConflictError` if the file exists, and `NotFoundError` if the store does not.
    """
    if file.exists():
        raise ConflictError(f"{file} exists already. Name a new file")
    with existing(db) as source, _scratch(file.parent) as folder:
        upgrade(source)
        own, problem = keys.own_key(source, key)
        with _new(folder / _STORE) as target, source.read() as rows, target.write() as into:
            contents = copying.copy(rows, into)
        draft = folder / "draft.zip"
        draft.touch(mode=0o600)
        with draft.open("wb") as output:
            with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.write(folder / _STORE, _STORE)
                if own and with_key:
                    archive.writestr(_KEY, f"{own}\n")
            output.flush()
            os.fsync(output.fileno())
        draft.replace(file)
        keys.flush_folder(file.parent)
    note = "It holds the key, so keep it as private as the store and the key together."
    if problem or not with_key:
        note = f"It holds no key{f': {problem}' if problem else ''}. Its sealed values need one."
    return Copied(contents, [note])


def restore(file: Path, db: str, *, key: str | None = None, replace: bool = False) -> Copied:
    """Put the backup `file` into the store `db`, all or nothing, and return what was copied.

    With `replace` the store may hold sessions, be in use, or be damaged. Without it, one with
    sessions raises `ConflictError`. A file that is no backup raises `InvalidInputError`.
    """
    with _scratch(None) as folder:
        _unpack(file, folder)
        try:
            with existing(str(folder / _STORE)) as source:
                first_format = version_of(source) == VERSIONS[0]
                upgrade(source)
                if fault := damage(source):
                    raise StoreError(fault)
                if own := _key_of(source, key):  # Running servers do not open the store again.
                    refresh(source, Vault(own.encode()), seal=False)
                notes = _set_aside_if_damaged(db) if replace else []
                copied = _transfer(source, db, key, replace, first_format)
        except StoreError as error:
            raise StoreError(str(error).replace(str(folder / _STORE), f"in {file}")) from error
    return Copied(copied.contents, notes + copied.notes)


def move(db: str, to: str, *, key: str | None = None) -> Copied:
    """Copy the store `db` into the empty database `to`, and return what was copied.

    The original stays. Raises `ConflictError` if `to` holds sessions, or `db` changes meanwhile.
    """
    with existing(db) as source:
        if source.url == database_url(to):
            raise InvalidInputError("a store cannot be moved to where it is")
        upgrade(source)
        with source.read() as connection:
            before = copying.writes(connection)
        copied = _transfer(source, to, key, replace=False)
        with source.read() as connection:
            if copying.writes(connection) != before:
                raise ConflictError(
                    f"{source} was written to meanwhile, so the copy is incomplete. Stop what "
                    "uses it, then run `moorline backup` on it and `moorline restore --replace`"
                )
        return copied


def _key_of(source: Database, given: str | None) -> str | None:
    return keys.own_key(source, None)[0] or keys.own_key(source, given)[0]


def _transfer(
    source: Database, db: str, given: str | None, replace: bool, first_format: bool = False
) -> Copied:
    key = _key_of(source, given)
    with closing(Database(db)) as target:
        was_store = version_of(target)
        upgrade(target)
        with source.read() as rows, target.alter() as into:
            if not target.file:
                into.exec_driver_sql("LOCK TABLE sessions IN EXCLUSIVE MODE")
            if (held := copying.contents(into)).sessions and not replace:
                raise ConflictError(
                    f"{target} already holds {held}. Name an empty database; only "
                    "`moorline restore --replace` overwrites one"
                )
            listed = revocations.known(rows, into, unlisted=first_format)
            contents = (copying.overwrite if was_store else copying.copy)(rows, into)
            revoked = revocations.apply(into, listed)
        notes = _install(target, key, given) if key else []
        if revoked:
            notes.append(f"Tokens that have been revoked since stay revoked: {revoked}.")
        if problem := keys.own_key(target, given)[1]:
            notes.append(f"Sensitive values will show as placeholders: {problem}.")
        with suppress(StoreError):  # It stays noted, and the transfer itself has succeeded.
            erasures.scrub(target)
    return Copied(contents, notes)


def _install(target: Database, key: str, given: str | None) -> list[str]:
    """Put the key where the store looks for it. Another that lies there is kept too."""
    file, notes = keys.key_file(target), []
    if key == (given or "").strip() or key == (other := keys.read_secret(file)):
        return []
    if file.exists():
        kept = file.replace(file.with_stem(f"{file.stem}.{fingerprint(other.encode()).hex()[:12]}"))
        notes.append(f"The former key is now {kept}. Restart any process that used it.")
    keys.write_secret(file, key)
    return [*notes, f"The key is in {file}."]


def _set_aside_if_damaged(db: str) -> list[str]:
    with closing(Database(db)) as target:
        try:
            if not (version_of(target) and damage(target)):
                return []
        except DamagedError:
            pass
    assert target.file
    kept = f"{target.file}.damaged-{time.strftime('%Y%m%d-%H%M%S')}"
    for ending in ("-wal", "-shm", ""):
        if (part := Path(f"{target.file}{ending}")).exists():
            part.replace(f"{kept}{ending}")
    return [f"The damaged file is now {kept}. Restart any process that had it open."]


def _unpack(file: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            if archive.getinfo(_STORE).file_size > shutil.disk_usage(folder).free:
                raise StoreError(f"{folder.parent} has no room to unpack {file}. Set TMPDIR")
            archive.extractall(folder, {_STORE, _KEY}.intersection(archive.namelist()))
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError):
        raise InvalidInputError(f"{file} is damaged, or not made by `moorline backup`") from None


@contextmanager
def _new(file: Path) -> Iterator[Database]:
    with closing(Database(file)) as database:
        upgrade(database)
        yield database


@contextmanager
def _scratch(parent: Path | None) -> Iterator[Path]:
    """A private folder."""
    if parent:
        parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".moorline-", dir=parent) as folder:
        yield Path(folder).resolve()
