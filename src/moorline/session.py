"""One conversation."""

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, Unpack

from moorline.assemble.context import Context
from moorline.base_session import BaseSession
from moorline.drift import Drift
from moorline.errors import InvalidInputError, ModelError, NotFoundError
from moorline.graph.node import MATERIALS, ROOT, Node, State
from moorline.graph.topics import topic_of
from moorline.llm import Model, stopped_by
from moorline.phrases.problems import Problem
from moorline.sources.finding import TopicName, topic_names
from moorline.sources.knowledge import is_any_missing
from moorline.store import reviews
from moorline.store.arguments import (
    Links,
    link_list,
    listed,
    material_node,
    message_node,
    session_fields,
)
from moorline.store.catalog import NextTopic
from moorline.store.placing import add_links, append
from moorline.turn.exchange import Exchange
from moorline.turn.options import Options, Said, request_from
from moorline.turn.preview import judge_drift, preview
from moorline.turn.queueing import edit_in_turn, waiter
from moorline.turn.receipts import past_prompt
from moorline.turn.reply import Reply
from moorline.turn.streaming import ReplyStream
from moorline.wire import Body

if TYPE_CHECKING:
    from moorline.memory.book import MemoryBook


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
        attached to that branch. `at` is when it was said, and `links` are nodes to wire it to.
        Other keywords, such as `name`, become fields of the message.

        Returns the stored node. Raises `InvalidInputError` if it cannot be stored as given, and
        `NotFoundError` for an unknown parent or link.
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
            add_links(
                editor, node, [(parent, "related"), *wires] if parent and parent != ROOT else wires
            )
            return node

    def extend(
        self, messages: Iterable[Mapping[str, Any]], *, parent: str | None = None
    ) -> list[Node]:
        """Store OpenAI-style messages, each with an optional `at`: all of them, or none.

        They follow `parent`, by default the newest message. Returns their nodes. Raises
        `InvalidInputError`, which gives the number of the first message that is at fault.
        """
        nodes = []
        for number, message in enumerate(listed("messages", messages)):
            try:
                nodes.append(self._runtime.services.analyse(message_node(message)))
            except InvalidInputError as error:
                raise type(error)(error.phrase.at(f"message {number + 1}")) from None
        return self._append(nodes, parent, [])

    def context(self, message: Said | None = None, **options: Unpack[Options]) -> Context:
        """Return the prompt that `ask` would send. Nothing is stored, and no answer is asked for.

        `message` is the user's text, content parts or whole message. With none, the prompt goes on
        from the newest message, as in a tool loop. `Options` describes the keywords.

        Raises `WindowError` if what cannot be left out exceeds the model's window, and
        `NotFoundError` for an unknown node or knowledge base.
        """
        runtime, request = self._runtime, request_from(self._opened, message, options)
        model = runtime.model.name if runtime.model else ""
        return preview(runtime, replace(request, model=model, window=runtime.preview_window()))

    def drift(self, message: Said, *, focus: str | None = None) -> Drift:
        """Return whether `message` would stay on the topic, open a new one or resume an earlier.

        It is judged as following `focus`, by default the newest message. Nothing is stored.
        """
        return judge_drift(self._runtime, request_from(self._opened, message, {"focus": focus}))

    def ask(
        self,
        message: Said | None = None,
        *,
        model: Model | str | None = None,
        params: Mapping[str, Any] | None = None,
        parent: str | None = None,
        **options: Unpack[Options],
    ) -> Reply:
        """Store `message`, send its prompt to the model, and return the stored reply.

        `model` replaces the engine's for this call. `params`, such as `temperature`, join the
        request as they are. `parent` is another name for `focus`. The rest is as for `context`.

        Also raises `ModelError` if the call fails. The question then stays, and asking it again
        reuses it.
        """
        gone = waiter().gone
        with stopped_by(gone):
            model, exchange = self._begin_with(model, message, params, parent, options)
            with closing(exchange):
                completion = model.complete(**exchange.outgoing.body.payload)
                if not gone.done() and (reply := exchange.finish(completion)):
                    return reply
        raise ModelError(Problem.REPLY_CUT_OFF())

    def stream(
        self,
        message: Said | None = None,
        *,
        model: Model | str | None = None,
        params: Mapping[str, Any] | None = None,
        parent: str | None = None,
        **options: Unpack[Options],
    ) -> ReplyStream:
        """Like `ask`, but return the text as it arrives. Iterating raises any `ModelError`."""
        model, exchange = self._begin_with(model, message, params, parent, options)
        try:
            return ReplyStream(exchange, model.stream(**exchange.outgoing.body.payload))
        except BaseException:
            exchange.close()
            raise

    def begin(self, message: Said | None = None, **options: Unpack[Options]) -> Exchange:
        """Store `message` and assemble its prompt, for a caller who asks the model itself.

        Send the result's `context.messages`, and give the answer to its `finish`. The arguments
        and errors are those of `context`.
        """
        request = request_from(self._opened, message, options)
        return Exchange(self._runtime, replace(request, window=self._runtime.set_window))

    def prompt(self, reply_id: str) -> Context:
        """Return the prompt that a stored reply was given, less what has since been deleted.

        Raises `NotFoundError` if the node is unknown, or was not answered through Moorline.
        """
        return past_prompt(self.replica, reply_id)

    def path(self, focus: str | None = None) -> list[Node]:
        """Return the messages from the first down to `focus`, by default the newest."""
        with self.replica.read() as replica:
            return [node for node in replica.path(focus) if not node.deleted]

    def topics(self) -> list[TopicName]:
        """Return the id and label of each topic, on every branch."""
        with self.replica.read() as replica:
            return topic_names(replica)

    def name_topic(self, topic_id: str, label: str) -> TopicName:
        """Label a topic, and return it. An empty label brings back the computed one.

        Raises `NotFoundError` if there is no such topic.
        """
        if all(topic.id != topic_id for topic in self.topics()):
            raise NotFoundError(Problem.NO_SUCH_TOPIC(id=str(topic_id)[:40]))
        self.edit(topic_id, title=label)
        return next(topic for topic in self.topics() if topic.id == topic_id)

    def new_topic(self, back_to: str | None = None, *, after: str | None = None) -> None:
        """Have the next user message open a new topic, or resume that of the message `back_to`.

        It applies to the message that follows `after`, by default the newest.
        """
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
        """The task, facts and summary, to read and to correct."""
        from moorline.memory.book import MemoryBook

        return MemoryBook(self.replica)

    @property
    def status(self) -> Literal["active", "idle", "archived"]:
        """It is idle or archived once it has been quiet for as long as the settings say."""
        info = self.info
        if self._runtime.is_archived(info):
            return "archived"
        return (
            "idle" if time.time() > info.active + self._runtime.settings.idle_seconds else "active"
        )

    @property
    def title(self) -> str:
        """The one it was given, or else how the user began."""
        return self.describe().title

    def update(
        self,
        *,
        title: str | None = None,
        project: str | None = None,
        knowledge: str | Sequence[str] | None = None,
        archived: bool | None = None,
        capture: bool | None = None,
    ) -> None:
        """Change the session itself. What is left as None stays as it is.

        `knowledge` names the knowledge bases that it reads. `capture` keeps each exact request,
        for debugging. Raises `InvalidInputError` for a value that cannot be stored.
        """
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
        """Return the requests kept since `update(capture=True)` with their traces, oldest first."""
        with self._runtime.store.reading(self.id) as records:
            return reviews.load_captures(records)

    def rate(self, /, reply_id: str, **outcomes: float) -> None:
        """Attach outcomes, such as `resolved=True`, to a reply. `Engine.outcomes` averages them.

        Raises `InvalidInputError` if the node is no reply, or an outcome is no finite number.
        """
        if not all(isinstance(v, int | float) and math.isfinite(v) for v in outcomes.values()):
            raise InvalidInputError("an outcome must be true, false or a finite number")
        with self.replica.edit() as editor:
            if (reply := editor.graph[reply_id]).role != "assistant" or reply.deleted:
                raise InvalidInputError("only a reply can be rated")
            values = {name: float(value) for name, value in outcomes.items()}
            reviews.save_outcomes(editor.records, reply.seq, values)

    def catch_up(self, seconds: float) -> bool:
        """Do this session's background work now, for about so long. Returns whether it ended."""
        return self._runtime.worker.catch_up(self.id, seconds)

    def _append(self, nodes: list[Node], parent: str | None, links: Any) -> list[Node]:
        edit = self.replica.edit() if parent else edit_in_turn(self.replica)
        with self._runtime.worker.giving_way(), edit as editor:
            return append(editor, nodes, parent, links)

    def _begin_with(
        self,
        model: Model | str | None,
        message: Said | None,
        params: Mapping[str, Any] | None,
        parent: str | None,
        options: Options,
    ) -> tuple[Model, Exchange]:
        runtime, params = self._runtime, dict(params or {})
        if reserved := params.keys() & {"messages", "stream"}:
            raise InvalidInputError(f"`params` cannot set {min(reserved)!r}; Moorline does")
        model = model if isinstance(model, Model) else runtime.answering_model(model)
        options["focus"] = parent or options.get("focus")
        options["tools"] = params.get("tools") or options.get("tools")
        request = request_from(self._opened, message, options)
        body = Body({"model": model.name} | params).with_tools(request.tools)
        request = replace(
            request,
            model=model.name,
            window=runtime.window_of(model),
            reply_limit=body.reply_limit,
            body=body,
        )
        return model, Exchange(runtime, request)
