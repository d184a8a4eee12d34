"""Checks the store, its key, the embedder and the upstream, and says how to mend each."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from moorline.embed.minilm import LocalEmbedder
from moorline.engine import Engine
from moorline.errors import ModelError, MoorlineError, NotFoundError, StoreError
from moorline.llm import Model
from moorline.settings import Settings
from moorline.store import erasures, keys
from moorline.store.copying import contents
from moorline.store.database import Database
from moorline.store.migrations import VERSIONS, version_of
from moorline.store.probing import damage, existing, try_writing

_LOW_DISK_BYTES = 100 * 2**20
_UPSTREAM_SECONDS = 10
_SCRUB_PATIENCE = 30


@dataclass(frozen=True, slots=True)
class Diagnosis:
    part: Literal["store", "key", "embedder", "upstream"]
    state: Literal["ok", "note", "fault"]
    finding: str


def examine(db: str | None, **options: str | None) -> Iterator[Diagnosis]:
    """No store is made, and no model is downloaded."""
    settings = Settings.load(db=db, **options)
    stored = list(_examine_store(settings, named=db is not None))
    yield from stored
    usable = any(c.part == "key" for c in stored) and all(c.state != "fault" for c in stored)
    place = settings.db if usable else ":memory:"
    brief = {"db": place, "timeout": _UPSTREAM_SECONDS, "background": False}
    with Engine(**dict(settings.model_copy(update=brief))) as engine:
        yield _embedder(engine)
        yield _upstream(engine, named=bool(options.get("upstream")))


def scrub(db: str | None) -> None:
    """Rewrite the store's files without what has been deleted, however large they are."""
    with existing(Settings.load(db=db).db) as database:
        with database.write() as connection:
            erasures.note(connection)
        erasures.scrub(database, patience=_SCRUB_PATIENCE, now=True)


def _examine_store(settings: Settings, named: bool) -> Iterator[Diagnosis]:
    try:
        with existing(settings.db) as database:
            yield from _store(database)
            yield _key(database, settings)
    except NotFoundError as error:
        advice = "Check its name, or make it with `moorline serve` or `moorline chat`"
        yield Diagnosis("store", "fault" if named else "note", f"{error}. {advice}.")
    except StoreError as error:
        yield Diagnosis("store", "fault", f"{error}.")


def _store(database: Database) -> Iterator[Diagnosis]:
    if fault := damage(database):
        raise StoreError(f"{fault}. `moorline restore --replace` puts a backup there")
    if (version := version_of(database)) != VERSIONS[-1]:
        yield Diagnosis(
            "store", "note", f"It has format {version}, and is upgraded when next opened."
        )
        return
    try_writing(database)
    with database.read() as connection:
        held = contents(connection)
    yield Diagnosis("store", "ok", f"{database} holds {held}, in format {version}.")
    if database.file and (free := shutil.disk_usage(database.file).free) < _LOW_DISK_BYTES:
        yield Diagnosis("store", "fault", f"Its disk has {free // 2**20} MB left. Free some space.")
    if pending := erasures.pending(database):
        advice = "Let long readers finish, then run `moorline doctor --scrub`"
        yield Diagnosis(
            "store", "note", f"Deletions not yet out of its files: {pending}. {advice}."
        )


def _key(database: Database, settings: Settings) -> Diagnosis:
    if not keys.stored_fingerprint(database):
        return Diagnosis(
            "key", "note", "There is none yet. It is made when the store is next opened."
        )
    if problem := keys.own_key(database, settings.secret)[1]:
        advice = "Every backup holds it, as moorline.db.key"
        return Diagnosis(
            "key", "fault", f"Sensitive values show as placeholders: {problem}. {advice}."
        )
    if settings.key:
        return Diagnosis("key", "ok", "MOORLINE_KEY is the store's own.")
    file = keys.key_file(database)
    if os.name == "posix" and file.stat().st_mode & 0o077:
        return Diagnosis("key", "note", f"Other users can read {file}. Run `chmod 600` on it.")
    return Diagnosis("key", "ok", f"{file} is the store's own.")


def _embedder(engine: Engine) -> Diagnosis:
    if not (embedder := engine.runtime.services.embedder):
        return Diagnosis("embedder", "note", "It is off, so recall uses words alone.")
    if engine.settings.embedder == "local" and not LocalEmbedder().installed:
        advice = "It is fetched on first use; behind a firewall, set HF_ENDPOINT to a mirror"
        return Diagnosis("embedder", "note", f"The model is not on this machine yet. {advice}.")
    try:
        [vector] = embedder.embed(["Is the embedder working?"])
    except ModelError as error:
        return Diagnosis("embedder", "fault", f"{error} MOORLINE_EMBEDDER chooses another.")
    return Diagnosis("embedder", "ok", f"{embedder.name} gives {len(vector)} dimensions.")


def _upstream(engine: Engine, named: bool) -> Diagnosis:
    try:
        saved = None if named else engine.upstream.adopt_saved()
        if not (model := saved or _configured(engine.settings)):
            advice = "For answers, set OPENAI_API_KEY, or OPENAI_BASE_URL for another endpoint"
            return Diagnosis("upstream", "note", f"None is configured. {advice}.")
        model.retries = 0
        offered = model.models()
        model.close()
    except MoorlineError as error:
        return Diagnosis("upstream", "fault", str(error))
    if model.name and model.name not in offered:
        # Not a fault: many endpoints answer to names that they do not list.
        advice = f"Set MOORLINE_MODEL to one of: {', '.join(offered[:8])}"
        return Diagnosis("upstream", "note", f"It answers, but lists no {model.name!r}. {advice}.")
    return Diagnosis(
        "upstream", "ok", f"It answers, and offers {model.name or ', '.join(offered[:8])}."
    )


def _configured(settings: Settings) -> Model | None:
    if not ((key := settings.api_key.get_secret_value()) or settings.upstream):
        return None
    return Model(settings.model or "", settings.upstream, key, settings.timeout)
