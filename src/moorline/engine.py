"""The engine: a store, and the sessions in it."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

from moorline.answers import Answers
from moorline.assemble.policy import Policy
from moorline.base_session import BaseSession, described
from moorline.errors import InvalidInputError, StoreError
from moorline.knowledge import KnowledgeBase
from moorline.llm import Model
from moorline.phrases.problems import Problem
from moorline.session import Session
from moorline.settings import LOCAL_OWNER, Settings
from moorline.sources.finding import SearchResult, search_all
from moorline.sources.knowledge import note_deleted_knowledge, require_knowledge
from moorline.store import reviews
from moorline.store.arguments import session_fields
from moorline.store.catalog import SessionInfo, SessionKind
from moorline.store.probing import WriteProbe
from moorline.store.tokens import Tokens
from moorline.text.tokens import Tokenizer, o200k
from moorline.turn.budget import DEFAULT_BUDGET
from moorline.turn.exchange import Exchange
from moorline.turn.request import Request
from moorline.turn.runtime import EmbedderSource, Retriever, Runtime
from moorline.upstream import Upstream

_CATALOG_BATCH = 200


class Versions(dict[str, int]):
    """The version of each session, by its id."""

    stamp: object = None
    """Differs whenever the versions do, and is far cheaper to read."""


class Engine:
    """Opens a SQLite file or a PostgreSQL URL; ":memory:" is a store that ends with the engine.

    Keywords other than these are `Settings`. Safe to share between threads, and any number of
    engines and processes may open one store. Raises `InvalidInputError` for a wrong setting, and
    `StoreError` if the store cannot be opened.
    """

    def __init__(
        self,
        db: str | os.PathLike[str] | None = None,
        *,
        model: Model | str | None = None,
        memory_model: Model | str | None = None,
        embedder: EmbedderSource | None = None,
        tokenizer: Tokenizer = o200k,
        policy: Policy | str | Mapping[str, Any] | None = None,
        retriever: Retriever | None = None,
        **settings: Any,
    ) -> None:
        named = {"model": model, "memory_model": memory_model, "embedder": embedder}
        settings |= {name: value for name, value in named.items() if isinstance(value, str)}
        self.settings = Settings.load(db=db and os.fspath(db), **settings)
        with ExitStack() as cleanup:
            if self.settings.db == ":memory:":
                folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="moorline-"))
                self.settings = self.settings.model_copy(update={"db": str(Path(folder, "m.db"))})
            self.runtime = Runtime(
                self.settings,
                policy=Policy.of(policy or self.settings.policy),
                tokenizer=tokenizer,
                embedder=self.settings.embedder if embedder is None else embedder,
                model=model if isinstance(model, Model) else None,
                memory_model=memory_model if isinstance(memory_model, Model) else None,
                retriever=retriever,
            )
            """The shared parts, for Moorline's own modules."""
            cleanup.callback(self.runtime.close)
            self.tokens = Tokens(self.runtime.store)
            self.upstream = Upstream(self.runtime)
            self.answers = Answers(self.runtime.store)
            cleanup.callback(self.answers.stop_all)
            self._write_probe = WriteProbe(self.runtime.store.database)
            self._cleanup = cleanup.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the store, promptly. Unfinished background work resumes when it is next open."""
        self._cleanup.close()

    def wait(self) -> None:
        """Run pending background work now, to its end."""
        self.runtime.worker.drain()

    def wait_for_embedder(self) -> str | None:
        """Wait until the embedder has loaded. Returns its name, or None if it is off or failed."""
        embedder = self.runtime.services.embedder
        return embedder.name if embedder and embedder.wait() else None

    def check_health(self) -> None:
        """Raise `StoreError` unless the store has its key and can be written."""
        # The causes name the database and the key's file, which are not for everyone to read.
        if self.runtime.store.vault.problem:
            raise StoreError(Problem.KEY_UNAVAILABLE())
        if not self._write_probe.succeeds():
            raise StoreError(Problem.STORE_UNHEALTHY())

    @property
    def budget(self) -> int:
        """The budget of a prompt that is given none."""
        return DEFAULT_BUDGET if self.settings.budget is None else self.settings.budget

    def model(self, name: str | None = None) -> Model:
        """Return the model named, or else the one that `ask` uses.

        That is the engine's, or the endpoint's only one. Raises `ModelError` if there is neither.
        """
        return self.runtime.answering_model(name)

    def session(
        self,
        name: str,
        *,
        owner: str = LOCAL_OWNER,
        user: str | None = None,
        project: str | None = None,
        knowledge: str | Sequence[str] | None = None,
        title: str | None = None,
        credential: str = "",
    ) -> Session:
        """Get or create a session. Its name is unique to its owner, end user and credential.

        A `project`, `knowledge` or `title` that is given replaces the session's own. Raises
        `InvalidInputError` for a name that is empty, too long or not plain text.
        """
        fields = session_fields(project=project, knowledge=knowledge, title=title)
        identity = SessionInfo(
            owner=owner, user=user or "", credential=credential, name=name, **fields
        )
        # `update` sets the knowledge bases, since it also notes whether they exist.
        info = self._get_or_create(replace(identity, knowledge=()))
        session = Session(self.runtime, info)
        if any(getattr(info, field) != value for field, value in fields.items()):
            session.update(**fields)
        return session

    def knowledge(
        self, name: str, *, owner: str = LOCAL_OWNER, credential: str = ""
    ) -> KnowledgeBase:
        """Get or create a knowledge base. Its name is checked like that of a session."""
        identity = SessionInfo(owner=owner, credential=credential, name=name, kind="knowledge")
        return KnowledgeBase(self.runtime, self._get_or_create(identity))

    def sessions(self, *, owner: str = LOCAL_OWNER) -> list[Session]:
        """Return an owner's sessions, the most recently active first."""
        return [Session(self.runtime, info) for info in self.runtime.store.catalog(owner).page()]

    def knowledge_bases(self, *, owner: str = LOCAL_OWNER) -> list[KnowledgeBase]:
        """Return an owner's knowledge bases, the most recently active first."""
        found = self.runtime.store.catalog(owner).page("knowledge")
        return [KnowledgeBase(self.runtime, info) for info in found]

    def require_knowledge(self, *names: str, owner: str = LOCAL_OWNER) -> None:
        """Raise now the `NotFoundError` that a prompt would for an unknown knowledge base."""
        require_knowledge(self.runtime.store, SessionInfo(owner=owner, name=""), names)

    def catalog(
        self,
        kind: SessionKind = "chat",
        *,
        owner: str = LOCAL_OWNER,
        archived: bool | None = None,
        project: str | None = None,
        after: tuple[float, str] | None = None,
        limit: int | None = None,
    ) -> list[SessionInfo]:
        """Return `describe()` of each "chat" or "knowledge" base, the most recently active first.

        `archived` and `project` filter them. `after` is the `(active, id)` that ended a page.
        """
        wanted = (
            info
            for info in self._listed(kind, owner, after)
            if archived in (None, self.runtime.is_archived(info))
            and project in (None, info.project)
        )
        return [described(self.runtime, info) for info in islice(wanted, limit)]

    def versions(self, known: Versions | None = None, *, owner: str = LOCAL_OWNER) -> Versions:
        """Return the version of each session and knowledge base, which every write raises.

        To poll cheaply, pass the last result as `known`. It is returned if nothing has changed.
        """
        catalog = self.runtime.store.catalog(owner)
        stamp = catalog.stamp()
        if known is None or known.stamp != stamp:
            known = Versions(catalog.versions())
            known.stamp = stamp
        return known

    def search(self, text: str, limit: int = 20, *, owner: str = LOCAL_OWNER) -> list[SearchResult]:
        """Like `Session.search`, over an owner's sessions, the most recently active first."""
        return search_all(self.runtime.replicas, owner, text, limit)

    def open(self, session_id: str, *, owner: str = LOCAL_OWNER) -> Session | KnowledgeBase:
        """Return an owner's session or knowledge base by its id, or raise `NotFoundError`."""
        info = self.runtime.store.catalog(owner).get(session_id)
        return (Session if info.kind == "chat" else KnowledgeBase)(self.runtime, info)

    def begin(self, request: Request) -> Exchange:
        """Store a client's request as the proxy does, and return the exchange with its prompt.

        If assembly fails, a client that keeps its own history gets that instead. Raises
        `NotFoundError` for an unknown knowledge base, and `StoreError` where going on would send
        deleted text or lose a turn.
        """
        return Exchange(self.runtime, request)

    def delete(self, session: BaseSession) -> None:
        """Erase a session or knowledge base from the files. Raises `NotFoundError` if gone."""
        self.runtime.store.delete_session(info := session.info)
        self._forget(session.id)
        if info.kind == "knowledge":
            note_deleted_knowledge(self.runtime.replicas, info)

    def delete_owner(self, owner: str) -> None:
        """Erase all of an owner's sessions, knowledge bases and tokens, if there are any."""
        self.runtime.store.delete_owner(owner)
        self._forget(None)

    def outcomes(self, *, owner: str = LOCAL_OWNER) -> list[reviews.Outcome]:
        """Return the means of what `Session.rate` attached, by policy."""
        return reviews.outcomes_by_policy(self.runtime.store, owner)

    def _get_or_create(self, info: SessionInfo) -> SessionInfo:
        if not (info.name and info.owner):
            raise InvalidInputError("a session's name and owner must not be empty")
        catalog = self.runtime.store.catalog(info.owner)
        found = catalog.find(info.name, user=info.user, credential=info.credential, kind=info.kind)
        return found or catalog.create(info)

    def _listed(
        self, kind: SessionKind, owner: str, after: tuple[float, str] | None
    ) -> Iterator[SessionInfo]:
        last = SessionInfo(owner=owner, name="", active=after[0], id=after[1]) if after else None
        while batch := self.runtime.store.catalog(owner).page(kind, _CATALOG_BATCH, last):
            yield from batch
            last = batch[-1]

    def _forget(self, session_id: str | None) -> None:
        self.runtime.replicas.drop(session_id)
        self.runtime.scrub()
