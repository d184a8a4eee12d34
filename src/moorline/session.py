"""One conversation."""

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, Unpack

from moorline.assemble.context import Context
from moorline.base_session import BaseSession
from moorline.drift import Drift
from moorline.errors import InvalidInputError, ModelError, NotFoundError
from moorline.graph.node import MATERIALS, ROOT, Node, State
from moorline.graph.titles import opening_of
from moorline.graph.topics import topic_of
from moorline.llm import Model, stopped_by
from moorline.sources.finding import TopicName, topic_names
from moorline.sources.knowledge import is_any_missing
from moorline.store import reviews
from moorline.store.arguments import (
    Links,
    Said,
    link_list,
    listed,
    material_node,
    message_node,
    question_node,
    session_fields,
)
from moorline.store.catalog import NextTopic
from moorline.store.placing import append, wire
from moorline.turn.exchange import Reply, Turn
from moorline.turn.past import past_prompt
from moorline.turn.prompting import (
    Options,
    Target,
    is_archived,
    preview,
    request_from,
    snapshot_of,
)
from moorline.turn.queueing import edit_in_turn, waiter
from moorline.turn.streaming import ReplyStream

if TYPE_CHECKING:
    from moorline.memory.book import MemoryBook

_TITLE_NODES = 8


class Session(BaseSession):
    """Get one from `Engine.session`. It is safe to share between threads."""

    def add(
        self,
        /,
        role: str,
        content: str | list[dict[str, Any]] | None = None,
        *,
        at: datetime | str | float | None = None,
        parent: str | None = None,
        links: Links | None = None,
        title: str | None = None,
        tags: Iterable[str] | None = None,
        source: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        position: tuple[float, float] | None = None,
        state: State | None = None,
        **message_fields: Any,
    ) -> Node:
        """Store a message, or with the role "note", "code", "doc" or "decision", material.

        A message follows `parent`, by default the newest message. Material with a `parent` is
        attached to that branch. Other keywords, such as `name`, become fields of the message.
        """
        fields: dict[str, Any] = {"title": title, "tags": tags, "source": source}
        fields |= {"metadata": metadata, "position": position, "state": state}
        wires, analyse = link_list(links), self._runtime.services.analyse
        given = {name: value for name, value in message_fields.items() if value is not None}
        if (kind := str(role).strip().lower()) not in MATERIALS:
            node = message_node({"role": role, "content": content, "at": at} | given, **fields)
            return self._append([analyse(node)], parent, wires)[0]
        fields["title"] = title or given.pop("name", None)
        if given:
            raise InvalidInputError(f"a {kind} has no field {min(given)!r}")
        node = analyse(material_node(kind, content, at, **fields))
        with self.replica.edit() as editor:
            node = editor.add(node)
            wire(
                editor, node, [(parent, "related"), *wires] if parent and parent != ROOT else wires
            )
            return node

    def extend(
        self, messages: Iterable[Mapping[str, Any]], *, parent: str | None = None
    ) -> list[Node]:
        """Store OpenAI-style messages, each with an optional `at`: all of them, or none."""
        nodes = []
        for number, message in enumerate(listed("messages", messages)):
            try:
                nodes.append(self._runtime.services.analyse(message_node(message)))
            except InvalidInputError as error:
                raise type(error)(f"message {number + 1}: {error}") from None
        return self._append(nodes, parent, [])

    def context(self, message: Said | None = None, **options: Unpack[Options]) -> Context:
        """The prompt for a new message, or with none, for going on from the newest.

        Nothing is stored, and the answering model is not called.
        """
        runtime = self._runtime
        model, window = runtime.model, runtime.preview_window()
        target = Target(model.name if model else "", window.tokens if window else None)
        with runtime.worker.giving_way():
            request = request_from(runtime, self._opened.owner, options, target)
            return preview(runtime, self.replica, self._question(message), options, request)

    def drift(self, message: Said, *, focus: str | None = None) -> Drift:
        """Whether a message would stay on the topic, open a new one, or go back to an earlier."""
        runtime, options = self._runtime, Options(focus=focus)
        with runtime.worker.giving_way():
            question = self._question(message)
            with snapshot_of(runtime, self.replica, question, options, runtime.policy) as snapshot:
                return snapshot.drift()

    def ask(
        self,
        message: Said | None = None,
        *,
        model: Model | str | None = None,
        params: Mapping[str, Any] | None = None,
        parent: str | None = None,
        **options: Unpack[Options],
    ) -> Reply:
        """Store the message, assemble, call the model, and store its reply.

        `params`, such as `temperature`, join the request as they are.
        """
        gone = waiter().gone
        with stopped_by(gone):
            model, turn, request = self._open_turn(message, model, params, parent, options)
            with closing(turn):
                completion = model.complete(**request)
                if not gone.done() and (reply := turn.finish(completion)):
                    return reply
        raise ModelError("The model's reply was cut off before it began. Try again.")

    def stream(
        self,
        message: Said | None = None,
        *,
        model: Model | str | None = None,
        params: Mapping[str, Any] | None = None,
        parent: str | None = None,
        **options: Unpack[Options],
    ) -> ReplyStream:
        """Like `ask`, with the reply's text as it arrives."""
        model, turn, request = self._open_turn(message, model, params, parent, options)
        return ReplyStream(turn, model.stream(**request))

    def begin(
        self, message: Said | None = None, target: Target | None = None, **options: Unpack[Options]
    ) -> Turn:
        """Store the message and assemble, for a caller who will call the model and `finish`."""
        return Turn(
            self._runtime, self.replica, self._question(message), options, target or Target()
        )

    def prompt(self, reply_id: str) -> Context:
        """The prompt that a stored reply was given, less what has since been deleted."""
        return past_prompt(self._runtime, self.replica, reply_id)

    def path(self, focus: str | None = None) -> list[Node]:
        """The messages from the first down to `focus`, by default the newest."""
        with self.replica.read() as replica:
            return [node for node in replica.path(focus) if not node.deleted]

    def topics(self) -> list[TopicName]:
        with self.replica.read() as replica:
            return topic_names(replica)

    def name_topic(self, topic_id: str, label: str) -> TopicName:
        """An empty label returns to the computed one."""
        if all(topic.id != topic_id for topic in self.topics()):
            raise NotFoundError(f"this session has no topic {topic_id!r:.42}")
        self.edit(topic_id, title=label)
        return next(topic for topic in self.topics() if topic.id == topic_id)

    def new_topic(self, back_to: str | None = None, *, after: str | None = None) -> None:
        """Have the next user message open a new topic, or go back to that of a message."""
        with self.replica.edit() as editor:
            topic = topic_of(editor.graph, back_to) if back_to else None
            if last := editor.graph[after].id if after else editor.info.head:
                editor.update(next_topic=NextTopic(last, topic))

    def same_topic(self) -> None:
        """Withdraw `new_topic`."""
        with self.replica.edit() as editor:
            editor.update(next_topic=None)

    @property
    def memory(self) -> "MemoryBook":
        """The task, facts and summary."""
        from moorline.memory.book import MemoryBook

        return MemoryBook(self.replica)

    @property
    def status(self) -> Literal["active", "idle", "archived"]:
        info = self.info
        if is_archived(self._runtime, info):
            return "archived"
        return (
            "idle" if time.time() > info.active + self._runtime.settings.idle_seconds else "active"
        )

    @property
    def title(self) -> str:
        """The one it was given, or else how the user began."""
        if title := self.info.title:
            return title
        with self._runtime.store.reading(self.id) as records:
            return opening_of(filter(None, map(records.node, range(_TITLE_NODES))))

    def update(
        self,
        *,
        title: str | None = None,
        project: str | None = None,
        knowledge: str | Sequence[str] | None = None,
        archived: bool | None = None,
        capture: bool | None = None,
    ) -> None:
        """Change the session itself. `capture` keeps each exact request, for debugging."""
        fields = session_fields(title=title, project=project, knowledge=knowledge)
        awaited = is_any_missing(self._runtime.store, self._opened, fields.get("knowledge", ()))
        with self.replica.edit() as editor:
            editor.update(**fields)
            if knowledge is not None:
                editor.note_progress(awaits_knowledge=awaited)
            if archived is False:
                editor.wake()
            if archived:
                editor.update(archived=True)
            if capture is not None:
                editor.update(capture=bool(capture))

    def captures(self) -> list[dict[str, Any]]:
        """The requests kept since `update(capture=True)`, oldest first, each with its trace."""
        with self._runtime.store.reading(self.id) as records:
            return reviews.load_captures(records)

    def rate(self, /, reply_id: str, **outcomes: float) -> None:
        """Attach outcomes, such as `resolved=True`, which `Engine.outcomes` sums up by policy."""
        if not all(isinstance(v, int | float) and math.isfinite(v) for v in outcomes.values()):
            raise InvalidInputError("an outcome must be true, false or a finite number")
        with self.replica.edit() as editor:
            if (reply := editor.graph[reply_id]).role != "assistant" or reply.deleted:
                raise InvalidInputError("only a reply can be rated")
            values = {name: float(value) for name, value in outcomes.items()}
            reviews.save_outcomes(editor.records, reply.seq, values)

    def _question(self, message: Said | None) -> Node | None:
        if message is None:
            return None
        if (node := question_node(message)).role != "user":
            raise InvalidInputError("a new message must be the user's; `add` any other first")
        self.replica.expect(node)
        return self._runtime.services.analyse(node)

    def _append(self, nodes: list[Node], parent: str | None, links: Any) -> list[Node]:
        edit = self.replica.edit() if parent else edit_in_turn(self.replica)
        with self._runtime.worker.giving_way(), edit as editor:
            return append(editor, nodes, parent, links)

    def _open_turn(
        self,
        message: Said | None,
        model: Model | str | None,
        params: Mapping[str, Any] | None,
        parent: str | None,
        options: Options,
    ) -> tuple[Model, Turn, dict[str, Any]]:
        runtime, params = self._runtime, dict(params or {})
        if reserved := params.keys() & {"messages", "stream"}:
            raise InvalidInputError(f"`params` cannot set {min(reserved)!r}; Moorline does")
        model = model if isinstance(model, Model) else runtime.answering_model(model)
        window = runtime.window_of(model)
        reserve = params.get("max_completion_tokens") or params.get("max_tokens")
        target = Target(model.name, window.tokens if window else None, reserve)
        options["focus"] = parent or options.get("focus")
        options["tools"] = params.pop("tools", None) or options.get("tools")
        turn = self.begin(message, target, **options)
        request = params | {"messages": turn.context.messages}
        if options["tools"]:
            request["tools"] = options["tools"]
        try:
            turn.capture({"model": model.name} | request)
        except BaseException:
            turn.close()
            raise
        return model, turn, request
