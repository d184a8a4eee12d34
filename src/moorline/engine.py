"""The engine: a store, and the sessions in it."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from moorline.assemble.policy import Policy
from moorline.base_session import BaseSession
from moorline.errors import InvalidInputError
from moorline.knowledge import KnowledgeBase
from moorline.llm import Model
from moorline.session import Session
from moorline.settings import LOCAL_OWNER, Settings
from moorline.sources.knowledge import note_deleted_knowledge
from moorline.store import reviews
from moorline.store.arguments import session_fields
from moorline.store.catalog import SessionInfo
from moorline.text.tokens import Tokenizer, o200k
from moorline.turn.exchange import Exchange
from moorline.turn.request import Request
from moorline.turn.runtime import EmbedderSource, Retriever, Runtime


class Engine:
    """Opens a SQLite file or a PostgreSQL URL; ":memory:" is a store that ends with the engine.

    Keywords other than these are `Settings`. Safe to share between threads, and any number of
    engines and processes may open one store.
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
            self._cleanup = cleanup.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Returns promptly. Unfinished background work resumes when the store is next open."""
        self._cleanup.close()

    def wait(self) -> None:
        """Run pending background work now, to its end."""
        self.runtime.worker.drain()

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

        A `project`, `knowledge` or `title` that is given replaces the session's own.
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
        """Get or create a knowledge base."""
        identity = SessionInfo(owner=owner, credential=credential, name=name, kind="knowledge")
        return KnowledgeBase(self.runtime, self._get_or_create(identity))

    def sessions(self, *, owner: str = LOCAL_OWNER) -> list[Session]:
        """Most recently active first."""
        return [Session(self.runtime, info) for info in self.runtime.store.catalog(owner).page()]

    def knowledge_bases(self, *, owner: str = LOCAL_OWNER) -> list[KnowledgeBase]:
        found = self.runtime.store.catalog(owner).page("knowledge")
        return [KnowledgeBase(self.runtime, info) for info in found]

    def open(self, session_id: str, *, owner: str = LOCAL_OWNER) -> Session | KnowledgeBase:
        """One of an owner's sessions or knowledge bases, by its id."""
        info = self.runtime.store.catalog(owner).get(session_id)
        return (Session if info.kind == "chat" else KnowledgeBase)(self.runtime, info)

    def begin(self, request: Request) -> Exchange:
        """Store a client's request and assemble its prompt, as the proxy does.

        If assembly fails, a client that keeps its own history gets that instead. Raises
        `NotFoundError` for an unknown knowledge base, and `StoreError` where going on would send
        deleted text or lose a turn.
        """
        return Exchange(self.runtime, request)

    def delete(self, session: BaseSession) -> None:
        """Erase a session or a knowledge base, from the store's files too."""
        self.runtime.store.delete_session(info := session.info)
        self._forget(session.id)
        if info.kind == "knowledge":
            note_deleted_knowledge(self.runtime.replicas, info)

    def delete_owner(self, owner: str) -> None:
        """Erase all that an owner has."""
        self.runtime.store.delete_owner(owner)
        self._forget(None)

    def outcomes(self, *, owner: str = LOCAL_OWNER) -> list[reviews.Outcome]:
        """The means of what `Session.rate` attached, by policy."""
        return reviews.outcomes_by_policy(self.runtime.store, owner)

    def _get_or_create(self, info: SessionInfo) -> SessionInfo:
        if not (info.name and info.owner):
            raise InvalidInputError("a session's name and owner must not be empty")
        catalog = self.runtime.store.catalog(info.owner)
        found = catalog.find(info.name, user=info.user, credential=info.credential, kind=info.kind)
        return found or catalog.create(info)

    def _forget(self, session_id: str | None) -> None:
        self.runtime.replicas.drop(session_id)
        self.runtime.scrub()
