"""A recorded turn: the question is stored and its prompt assembled; the reply follows."""

import re
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, Self

from moorline.assemble.context import Context
from moorline.assemble.receipt import receipt_of
from moorline.assemble.trace import TraceItem
from moorline.errors import InvalidInputError, NotFoundError
from moorline.graph.node import Node
from moorline.memory.topics import mark_shift
from moorline.runtime import Runtime
from moorline.sources.project import Project
from moorline.store import calibration, receipts, reviews
from moorline.store.arguments import link_list, message_node
from moorline.store.editor import Editor
from moorline.store.placing import ask_at
from moorline.store.replica import Replica
from moorline.text.hazards import find_hazards
from moorline.text.placeholders import restored
from moorline.turn.prompting import (
    Options,
    Target,
    is_archived,
    prompt_from,
    request_from,
    snapshot_of,
    with_topic,
)
from moorline.turn.queueing import take_turn, waiter
from moorline.wire import SYSTEM_ROLES, Completion, calls_of, is_empty

_CITATION = re.compile(r"[\[【](\d{1,3}(?:\s*[,，]\s*\d{1,3})*)[\]】]")
_QUOTING = (*SYSTEM_ROLES, "user")
_WAKING_SCORE = 0.05
_TRUNCATED_BELOW = 0.7
_LEAST_TRUNCATED = 1000


@dataclass(frozen=True, slots=True)
class Reply:
    node: Node
    context: Context = field(repr=False)

    def __str__(self) -> str:
        return self.content

    @property
    def id(self) -> str:
        return self.node.id

    @property
    def content(self) -> str:
        return self.node.content

    @property
    def tool_calls(self) -> list[dict[str, Any]]:
        return [call.payload for call in calls_of(self.node.message)]

    @property
    def usage(self) -> dict[str, Any] | None:
        return self.node.metadata.get("usage")

    @property
    def hazards(self) -> list[dict[str, str]]:
        """Destructive SQL or shell in the reply. Moorline itself never runs any of it."""
        return list(self.node.metadata.get("hazards", ()))

    @property
    def citations(self) -> list[TraceItem]:
        """The numbered passages that the reply cites."""
        cited = set(re.findall(r"\d+", " ".join(_CITATION.findall(self.content))))
        return [item for item in self.context.trace.items if str(item.citation) in cited]


class Turn:
    """For callers who call the model themselves. Until it is closed, later turns queue."""

    def __init__(
        self,
        runtime: Runtime,
        replica: Replica,
        question: Node | None,
        options: Options,
        target: Target,
    ) -> None:
        self._runtime, self._replica, self._target = runtime, replica, target
        request = request_from(runtime, replica.info.owner, options, target)
        self._lease = None if options.get("focus") else take_turn(replica)
        self._closing = threading.Lock()
        try:
            self.question = self._store(question, options)
            """The node that the reply will answer: the question, or the last tool result."""
            stored = Options(
                focus=self.question.id,
                links=None if question else options.get("links"),
                confines=options.get("confines"),
            )
            self._head = replica.info.head
            take = partial(snapshot_of, runtime, replica, None, stored, request.policy)
            with runtime.worker.giving_way():
                self.context, snapshot = prompt_from(runtime, take, request)
            self._drift = snapshot.judged
            if snapshot.project:
                self._wake_recalled(snapshot.project)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        self.claim()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def claim(self) -> None:
        """Let the calling thread or task write to the session without waiting for this turn."""
        with self._closing:
            if self._lease:
                self._runtime.services.turn_holders[self._replica.info.id] = waiter().identity

    def capture(self, request: dict[str, Any]) -> None:
        """Keep the exact request, if the session asks for that."""
        if self._replica.info.capture:
            kept = {"request": request, "trace": self.context.trace.to_dict()}
            with self._runtime.store.writing(self._replica.info.id) as records:
                reviews.save_capture(records, kept, self._runtime.settings.capture_limit)

    def finish(
        self,
        completion: Completion,
        *,
        calibrate: bool = True,
        metadata: Mapping[str, Any] | None = None,
    ) -> Reply | None:
        """Store a reply. One that was cut off is marked `partial`, or dropped if it is empty."""
        message = restored(completion.message, self.context.placeholders) | {"role": "assistant"}
        if completion.finish_reason is None and is_empty(message):
            return None
        trace = self.context.trace
        reported = (completion.usage or {}).get("prompt_tokens")
        reported = reported if isinstance(reported, int) else 0
        window = self._target.window
        truncated = bool(reported) and (
            _LEAST_TRUNCATED < reported < _TRUNCATED_BELOW * trace.tokens
            or bool(window and trace.tokens > window)
        )
        node = message_node(message)
        metadata = {
            **(metadata or {}),
            "model": completion.model or self._target.name,
            "usage": completion.usage,
            "finish_reason": completion.finish_reason,
            "partial": completion.finish_reason is None,
            "truncated": truncated,
            "masked": bool(self.context.placeholders),
            "hazards": [asdict(hazard) for hazard in find_hazards(_all_text(node))],
        }
        metadata = {name: value for name, value in metadata.items() if value}
        node = replace(node, parent=self.question.id, metadata=metadata, cut=self.context.cut)
        node = self._runtime.services.analyse(node)
        with self._replica.edit() as editor:
            node = self._record(editor, node)
            if calibrate and reported and not truncated and self._target.name:
                owner, model = editor.info.owner, self._target.name
                calibration.observe(editor.records, owner, model, trace.tokens, reported)
        return Reply(node, self.context)

    def close(self) -> None:
        with self._closing:
            if self._lease:
                self._runtime.services.turn_holders.pop(self._replica.info.id, None)
                self._runtime.store.leases.release(self._lease)
                self._lease = None

    def _wake_recalled(self, project: Project) -> None:
        pieces = self.context.trace.layout.listed
        recalled = {piece.session for piece in pieces if (piece.score or 0) >= _WAKING_SCORE}
        for member in filter(None, map(project.members.get, recalled)):
            if is_archived(self._runtime, member.info):
                replica = self._runtime.replicas.of(member.info)
                with suppress(NotFoundError), replica.edit() as editor:
                    editor.wake()

    def _store(self, question: Node | None, options: Options) -> Node:
        if question:
            links = link_list(options.get("links"))
            with self._replica.edit() as editor:
                question = with_topic(question, options.get("topic"), self._replica)
                return ask_at(editor, question, options.get("focus"), links)
        with self._replica.read() as replica:
            if not len(path := replica.path(options.get("focus"))):
                raise InvalidInputError("there is no message to answer yet")
            return path[-1]

    def _record(self, editor: Editor, reply: Node) -> Node:
        trace, graph = self.context.trace, editor.graph
        layout, receipt = trace.layout, receipt_of(trace, graph)
        own = layout.whole_path or [
            p.node for p in layout.listed if not p.session and p.node.seq >= 0
        ]
        changed = (node for node in own if graph.nodes[node.seq] is not node)
        if stale := any(graph[node.id].message != node.message for node in changed):
            receipt = replace(receipt, rewrite="", attachment=receipt.attachment | {"reminder": ""})
        # The reply may repeat a value from a system prompt, a document or another session.
        editor.records.known.restore(self.context.placeholders)
        quoting = layout.system if layout.whole_path else self.context.messages
        editor.records.known.learn([m for m in quoting if m["role"] in _QUOTING])
        head, reply = editor.info.head, editor.add(replace(reply, stale=stale))
        if reply.metadata.get("partial") and head != self._head:
            editor.update(head=head)  # The conversation has gone on without it.
        receipts.save(editor.records, editor.info.owner, reply.seq, receipt, [n.seq for n in own])
        if self._drift and trace.layout.question:
            mark_shift(editor, trace.layout.question, self._drift)
        return reply


def _all_text(reply: Node) -> str:
    """A reply's text, and the values that it passes to tools."""
    return "\n".join([reply.content, *(call.arguments for call in calls_of(reply.message))])
