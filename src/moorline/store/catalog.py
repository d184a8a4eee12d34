"""An owner's sessions. Every way to a session starts here, and none leads to another owner's."""

import hashlib
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from typing import Any, Literal, TypeAlias

from sqlalchemy import (
    ColumnElement,
    Connection,
    LargeBinary,
    Row,
    Select,
    and_,
    bindparam,
    delete,
    func,
    select,
    true,
    tuple_,
)

from moorline import limits
from moorline.errors import InvalidInputError, LimitError, NotFoundError
from moorline.graph.node import new_id
from moorline.phrases.problems import Problem
from moorline.store import attachments, erasures, revocations, schema, withheld
from moorline.store.database import Database
from moorline.store.keys import check_key
from moorline.store.masking import Secrets
from moorline.store.schema import access_tokens, calibrations, captures, jobs, nodes, sessions
from moorline.store.vault import Vault
from moorline.text.tokens import well_formed

SessionKind: TypeAlias = Literal["chat", "knowledge"]

# Four labels share an index entry, which PostgreSQL caps at about 2,700 bytes.
_LABEL_BYTES = 600
Hash: TypeAlias = Literal["chain", "digest"]
CHANGED_MESSAGE = (nodes.c.kind == "message") & (
    nodes.c.deleted | (nodes.c.state == "muted") | (nodes.c.version > 1)
)
HOLDERS = 8
"""The most sessions that a look-up by hash returns."""
_HASHES_AT_ONCE = 900


@dataclass(frozen=True, slots=True)
class NextTopic:
    """The user's wish that the message after `after` opens a topic, or returns to `topic`."""

    after: str
    topic: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class SessionProgress:
    """What background work and earlier requests have noted about a session. It holds no text."""

    read: int = 0
    """Messages with a lower `seq` have been read for facts and the task."""
    summarised: int = 0
    """Likewise, for the summary."""
    topics: int = 0
    """Likewise, for changes of topic."""
    edited: Sequence[int] = ()
    """The messages that have to be read again."""
    rejected: Sequence[str] = ()
    """Hashes of the facts that the user has rejected, which must not come back."""
    repeats: Sequence[tuple[int, int]] = ()
    """Pairs of a message and the memory that it only repeated."""
    unanswered: str | None = None
    """The message at which the last request failed."""
    named: bool = False
    """A client has sent the generated name back, so requests with no name no longer join."""
    mixed: bool = False
    """A request with no name has joined on a guess, so the turns may be several people's."""
    awaits_knowledge: bool = False
    """A knowledge base did not exist when it was named, so its name may be a typo."""

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name in self.__slots__ if (value := getattr(self, name))}


@dataclass(frozen=True, slots=True, kw_only=True)
class SessionInfo:
    """A session's own row. A knowledge base is a session that holds only documents."""

    id: str = field(default_factory=new_id)
    owner: str
    credential: str = ""
    """Separates callers who share an owner but not an API key."""
    user: str = ""
    kind: SessionKind = "chat"
    name: str
    title: str = ""
    project: str = ""
    knowledge: tuple[str, ...] = ()
    archived: bool = False
    created: float = field(default_factory=time.time)
    active: float = field(default_factory=time.time)
    """When a message was last added, or the session was last woken."""
    version: int = 0
    """Goes up with every write. Zero until the session is stored."""
    head: str | None = None
    """The newest message."""
    next_topic: NextTopic | None = None
    vectors_version: int = 0
    progress: SessionProgress = field(default_factory=SessionProgress)
    capture: bool = False
    """Whether exact requests are kept for debugging."""
    restored: int = 0
    """The version at which a backup replaced it. Whatever was read before that is void."""
    locked: bool = False
    """Its names or title show placeholders, because the key is missing."""


_TEXT_FIELDS = ("owner", "credential", "user", "name", "title", "project", "knowledge")
_MARKS = ("head", "vectors_version", "capture", "restored")


def info_from(row: Row[Any], vault: Vault) -> SessionInfo:
    text, locked = vault.unseal(row.body, row.sealed)
    marks = dict(row.marks)
    next_topic, progress = marks.pop("next_topic"), marks.pop("progress")
    return SessionInfo(
        knowledge=tuple(text.pop("knowledge")),
        **text,
        **marks,
        next_topic=NextTopic(**next_topic) if next_topic else None,
        progress=SessionProgress(**progress),
        id=row.id,
        kind=row.kind,
        archived=row.archived,
        created=row.created,
        active=row.active,
        version=row.version,
        locked=locked,
    )


def text_columns(info: SessionInfo, vault: Vault, known: Secrets | None) -> dict[str, Any]:
    text = {name: getattr(info, name) for name in _TEXT_FIELDS}
    stored = vault.seal(text | {"knowledge": list(info.knowledge)}, known=known)
    return stored._asdict() | label_columns(info, vault)


def label_columns(info: SessionInfo, vault: Vault) -> dict[str, str]:
    return {
        "owner": label(info.owner, vault),
        "credential": label(info.credential, vault),
        "end_user": label(info.user, vault),
        "name": label(info.name, vault),
        "project": label(info.project, vault),
    }


def state_columns(info: SessionInfo) -> dict[str, Any]:
    marks = {name: getattr(info, name) for name in _MARKS}
    marks["next_topic"] = asdict(info.next_topic) if info.next_topic else None
    marks["progress"] = info.progress.to_dict()
    return {"archived": info.archived, "active": info.active, "marks": marks}


def same_text(one: SessionInfo, other: SessionInfo) -> bool:
    return all(getattr(one, name) == getattr(other, name) for name in _TEXT_FIELDS)


def label(name: str, vault: Vault) -> str:
    """A name as it is stored for look-up. People do name sessions after phone numbers."""
    if not isinstance(name, str) or "\0" in name or well_formed(name) != name:
        raise InvalidInputError(f"a name must be plain text, not {name!r:.60}")
    if len(name) > limits.NAME_CHARACTERS:
        raise LimitError(Problem.NAME_TOO_LONG(limit=limits.NAME_CHARACTERS))
    masked: str = vault.mask(name)
    encoded = masked.encode()
    return masked if len(encoded) <= _LABEL_BYTES else hashlib.sha256(encoded).hexdigest()


def insert_session(
    connection: Connection,
    database: Database,
    vault: Vault,
    info: SessionInfo,
    known: Secrets | None = None,
) -> None:
    """Store a session, unless one with its identity is there already."""
    check_key(connection, vault)
    fixed = {name: getattr(info, name) for name in ("id", "kind", "created")}
    row = fixed | text_columns(info, vault, known) | state_columns(info) | {"version": 1}
    if connection.scalar(database.upsert(sessions, overwrite=False).returning(sessions.c.id), row):
        connection.execute(jobs.insert(), {"session": info.id, "requests": 0, "failures": 0})


def delete_captures(connection: Connection, condition: ColumnElement[bool]) -> None:
    """Writers of different sessions meet on these rows, so all lock them in one order."""
    key = captures.c.session, captures.c.id
    doomed = select(*key).where(condition).order_by(*key).with_for_update().correlate(None)
    connection.execute(delete(captures).where(tuple_(*key).in_(doomed)))


class Catalog:
    def __init__(self, database: Database, vault: Vault, owner: str) -> None:
        self.owner = owner
        self._database = database
        self._vault = vault
        self._owner_label = label(owner, vault)

    def find(
        self, name: str, *, user: str = "", credential: str = "", kind: SessionKind = "chat"
    ) -> SessionInfo | None:
        query = self._select(*self._of(user, credential))
        found = self._fetch(query.filter_by(kind=kind, name=label(name, self._vault)))
        return found[0] if found else None

    def get(self, session_id: str) -> SessionInfo:
        if session_id.isalnum() and (found := self._fetch(self._select().filter_by(id=session_id))):
            return found[0]
        raise NotFoundError(Problem.NO_SUCH_SESSION(id=session_id[:40]))

    def create(self, info: SessionInfo) -> SessionInfo:
        """Store `info`, or return the session that won a race for its name."""
        with self._database.write() as connection:
            insert_session(connection, self._database, self._vault, replace(info, owner=self.owner))
        found = self.find(info.name, user=info.user, credential=info.credential, kind=info.kind)
        return found or self.get(info.id)

    def page(
        self, kind: SessionKind = "chat", limit: int | None = None, after: SessionInfo | None = None
    ) -> list[SessionInfo]:
        """Most recently active first, continuing past `after`."""
        query = self._select().filter_by(kind=kind).limit(limit)
        if after:
            query = query.where(tuple_(sessions.c.active, sessions.c.id) < (after.active, after.id))
        return self._fetch(query.order_by(sessions.c.active.desc(), sessions.c.id.desc()))

    def versions(self, project_of: SessionInfo | None = None) -> dict[str, int]:
        """Each session's version, oldest first: all of them, or those in one's project."""
        query = self._select().with_only_columns(sessions.c.id, sessions.c.version)
        if project_of:
            query = query.where(
                *self._of(project_of.user, project_of.credential),
                sessions.c.project == label(project_of.project, self._vault),
            )
        with self._database.read() as connection:
            rows = connection.execute(query.order_by(sessions.c.created, sessions.c.id))
            return {session_id: version for session_id, version in rows}  # noqa: C416

    def stamp(self) -> object:
        """Differs whenever `versions` would, and is far cheaper to read."""
        totals = func.count(), func.sum(sessions.c.version), func.max(sessions.c.created)
        with self._database.read() as connection:
            return tuple(connection.execute(self._select().with_only_columns(*totals)).one())

    def holding(
        self,
        by: Hash,
        best: bytes,
        other: bytes | None = None,
        *,
        user: str,
        credential: str,
        firsthand: bool = True,
    ) -> list[SessionInfo]:
        """A few unnamed sessions with a message whose hash is `best`, or else `other`.

        Those that end with it come first, then the newest. Unless `firsthand` is false, history
        that a session was only supplied with does not count.
        """
        values = self._scope(user, credential) | {"best": best, "other": other or best}
        values["kinds"] = [True] if firsthand else [True, False]
        with self._database.read() as connection:
            rows = connection.execute(_holders(by), values)
            return list({row.id: info_from(row, self._vault) for row in rows if row.id}.values())

    def last_firsthand(
        self, by: Hash, hashes: Sequence[bytes], *, user: str, credential: str
    ) -> bytes | None:
        """The last of `hashes` that belongs to a first-hand message of an unnamed session."""
        with self._database.read() as connection:
            for end in range(len(hashes), 0, -_HASHES_AT_ONCE):
                batch = hashes[max(end - _HASHES_AT_ONCE, 0) : end]
                values = self._scope(user, credential) | {"hashes": batch}
                if found := set(connection.scalars(_firsthand(by), values)):
                    return next(each for each in reversed(batch) if each in found)
        return None

    def withheld(self, *, user: str, credential: str) -> withheld.WithheldMessages:
        scope = self._scope(user, credential)
        return withheld.WithheldMessages(
            self._database, scope["owner"], scope["key"], scope["user"]
        )

    def delete(self, connection: Connection, session_id: str | None = None) -> None:
        """Delete one session, or with no id everything that the owner has."""
        mine = self._select().with_only_columns(sessions.c.id)
        if session_id:
            mine = mine.filter_by(id=session_id)
        # Sessions are locked before anything else, as every writer does, or two would deadlock.
        connection.execute(mine.order_by(sessions.c.id).with_for_update()).all()
        self.forget_captures(connection)
        attachments.erase(connection, schema.attachments.c.session.in_(mine))
        if not session_id:
            tokens = delete(access_tokens).filter_by(owner=self._owner_label)
            revocations.note(
                connection, connection.scalars(tokens.returning(access_tokens.c.digest)).all()
            )
            connection.execute(delete(calibrations).filter_by(owner=self._owner_label))
            connection.execute(delete(schema.withheld).where(withheld.of_owner(self._owner_label)))
        connection.execute(delete(sessions).where(sessions.c.id.in_(mine)))
        erasures.note(connection)

    def withholds_messages(self) -> bool:
        """Whether any of the owner's messages has been deleted, muted or edited. Needs no key."""
        noted = select(schema.withheld.c.seq).where(withheld.of_owner(self._owner_label))
        with self._database.read() as connection:
            if connection.execute(noted.limit(1)).first():
                return True
        # A store of format 0001 gets those rows only once it is opened with its key.
        return bool(self._fetch(self._select(CHANGED_MESSAGE).join(nodes).limit(1)))

    def forget_captures(self, connection: Connection) -> None:
        """Captured requests quote other sessions and documents, so any deletion ends them all."""
        mine = self._select().with_only_columns(sessions.c.id)
        delete_captures(connection, captures.c.session.in_(mine))

    def _select(self, *conditions: ColumnElement[bool]) -> Select[Any]:
        return select(sessions).where(sessions.c.owner == self._owner_label, *conditions)

    def _of(self, user: str, credential: str) -> tuple[ColumnElement[bool], ...]:
        user, credential = label(user, self._vault), label(credential, self._vault)
        return sessions.c.end_user == user, sessions.c.credential == credential

    def _scope(self, user: str, credential: str) -> dict[str, Any]:
        user, credential = label(user, self._vault), label(credential, self._vault)
        return {"owner": self._owner_label, "user": user, "key": credential}

    def _fetch(self, query: Select[Any]) -> list[SessionInfo]:
        with self._database.read() as connection:
            return [info_from(row, self._vault) for row in connection.execute(query)]


_UNNAMED_IN_SCOPE = and_(
    sessions.c.id == nodes.c.session,
    sessions.c.name == sessions.c.id,  # An unnamed session goes by its id.
    sessions.c.owner == bindparam("owner"),
    sessions.c.end_user == bindparam("user"),
    sessions.c.credential == bindparam("key"),
)


@cache
def _firsthand(by: Hash) -> Select[Any]:
    wanted = nodes.c[by].in_(bindparam("hashes", expanding=True))
    in_scope = select(sessions.c.id).where(_UNNAMED_IN_SCOPE).exists()
    return select(nodes.c[by]).where(wanted, nodes.c.firsthand == true(), in_scope).distinct()


@cache
def _holders(by: Hash) -> Select[Any]:
    best, column = bindparam("best", type_=LargeBinary), nodes.c[by]
    goes_on = sessions.c.marks["head"].as_string() != nodes.c.id
    # An outer join makes SQLite start from the hash. Otherwise it reads all of the caller's nodes.
    return (
        select(sessions)
        .select_from(nodes.outerjoin(sessions, _UNNAMED_IN_SCOPE))
        .where(column.in_([best, bindparam("other", type_=LargeBinary)]))
        .where(nodes.c.firsthand.in_(bindparam("kinds", expanding=True)))
        .order_by(sessions.c.id.is_(None), column != best, goes_on, sessions.c.active.desc())
        .limit(HOLDERS)
    )
