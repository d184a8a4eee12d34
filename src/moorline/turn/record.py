"""Record: each reply is stored, with a receipt for the prompt that it had."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace

from moorline.assemble.context import Context
from moorline.drift import Drift
from moorline.errors import MoorlineError
from moorline.graph.node import Node
from moorline.memory.topics import mark_shift
from moorline.sources.project import project_of
from moorline.store import calibration, receipts, reviews
from moorline.store.arguments import message_node
from moorline.store.digests import digest_of
from moorline.store.editor import Editor
from moorline.text.hazards import find_hazards
from moorline.text.placeholders import restored
from moorline.turn.encode import Outgoing
from moorline.turn.locate import Location
from moorline.turn.receipts import receipt_of
from moorline.turn.request import Request
from moorline.turn.retries import REQUEST, request_hash
from moorline.turn.runtime import Runtime
from moorline.wire import (
    SYSTEM_ROLES,
    Completion,
    calls_of,
    is_empty,
    prompt_tokens,
    role_of,
    with_role,
)

_QUOTING = (*SYSTEM_ROLES, "user")
_WAKING_SCORE = 0.05
_TRUNCATED_BELOW = 0.7
_LEAST_TRUNCATED = 1000


@dataclass(frozen=True, slots=True)
class Recorder:
    runtime: Runtime
    request: Request
    location: Location
    prompt: Context | None
    """None if the client's own messages went instead."""
    outgoing: Outgoing

    @property
    def _request_hash(self) -> str:
        """Lets a retry find these replies, if the request has an idempotency key."""
        history = self.location.history
        return request_hash(self.request, history) if history else ""

    def note_prompt(self) -> None:
        """Wake the archived sessions that it recalled, and keep it if captures are on."""
        runtime, info, prompt = self.runtime, self.location.replica.info, self.prompt
        if not prompt:
            return
        if info.project:
            strong = (p for p in prompt.trace.layout.listed if (p.score or 0) >= _WAKING_SCORE)
            members = project_of(runtime.replicas, info).members
            for member in filter(None, map(members.get, {piece.session for piece in strong})):
                if runtime.is_archived(member.info):
                    with suppress(MoorlineError), runtime.replicas.of(member.info).edit() as editor:
                        editor.wake()
        if info.capture:
            kept = {"request": self.outgoing.body.payload, "trace": prompt.trace.to_dict()}
            with suppress(MoorlineError), runtime.store.writing(info.id) as records:
                reviews.save_capture(records, kept, runtime.settings.capture_limit)

    def store(self, completions: Sequence[Completion]) -> list[Node]:
        """One that was cut off is marked `partial`, or dropped if it is empty."""
        kept = [each for each in completions if each.finish_reason or not is_empty(each.message)]
        if not (replies := list(map(self._reply, kept))):
            return []
        with self.location.replica.edit() as editor:
            head = editor.info.head
            replies = [
                self._stored_copy(editor, each) or self._add(editor, each) for each in replies
            ]
            # With several choices, later turns continue from the first. One that was cut off
            # stays aside if the conversation has gone on without it.
            overtaken = replies[0].metadata.get("partial") and head != self.location.head
            editor.update(head=head if overtaken else replies[0].id)
            self._calibrate(editor, kept[0])
        return replies

    def _reply(self, completion: Completion) -> Node:
        assert self.location.question
        message = with_role(restored(completion.message, self.outgoing.placeholders), "assistant")
        node = message_node(message)
        all_text = "\n".join([node.content, *(call.arguments for call in calls_of(node.message))])
        metadata = {
            REQUEST: self._request_hash,
            "model": completion.model or self.request.model,
            "usage": completion.usage,
            "finish_reason": completion.finish_reason,
            "partial": completion.finish_reason is None,
            "truncated": self._was_truncated(completion),
            "masked": bool(self.outgoing.placeholders),
            "hazards": [asdict(hazard) for hazard in find_hazards(all_text)],
        }
        node = replace(
            node,
            parent=self.location.question.id,
            metadata={name: value for name, value in metadata.items() if value},
            cut=self.prompt.cut if self.prompt else None,
            firsthand=True,
        )
        return self.runtime.services.analyse(node)

    def _stored_copy(self, editor: Editor, reply: Node) -> Node | None:
        """A client's history could not tell two equal replies apart, so one stands for both."""
        if self.request.session or not (others := editor.graph.children(reply.parent)):
            return None
        digest = digest_of(reply.message, editor.records.vault)
        for other in others:
            as_whole = reply.metadata.get("partial") or not other.metadata.get("partial")
            findable = not other.sendable or self._request_hash in ("", other.metadata.get(REQUEST))
            if other.digest == digest and as_whole and findable:
                return other
        return None

    def _add(self, editor: Editor, reply: Node) -> Node:
        # The reply may repeat a value from a system prompt, a document or another session.
        editor.records.known.restore(self.outgoing.placeholders)
        if not self.prompt:
            return editor.add(reply)
        trace, graph = self.prompt.trace, editor.graph
        layout, receipt = trace.layout, receipt_of(trace, graph)
        quoting = layout.system if layout.whole_path else self.prompt.messages
        editor.records.known.learn([each for each in quoting if role_of(each) in _QUOTING])
        own = layout.whole_path or [
            piece.node for piece in layout.listed if not piece.session and piece.node.seq >= 0
        ]
        changed = (node for node in own if graph.nodes[node.seq] is not node)
        if stale := any(graph[node.id].message != node.message for node in changed):
            receipt = replace(receipt, rewrite="", attachment=receipt.attachment | {"reminder": ""})
        reply = editor.add(replace(reply, stale=stale))
        receipts.save(editor.records, editor.info.owner, reply.seq, receipt, [n.seq for n in own])
        if isinstance(self.prompt.verdict, Drift) and layout.question:
            mark_shift(editor, layout.question, self.prompt.verdict)
        return reply

    def _was_truncated(self, completion: Completion) -> bool:
        """Whether the server dropped part of the prompt without saying so."""
        if not (self.prompt and (reported := prompt_tokens(completion))):
            return False
        counted, window = self.outgoing.tokens_after, self.request.window
        return _LEAST_TRUNCATED < reported < _TRUNCATED_BELOW * counted or bool(
            window and counted > window.tokens
        )

    def _calibrate(self, editor: Editor, completion: Completion) -> None:
        """Learn from the model's count, if that is of the very prompt that we counted."""
        request, counted = self.request, self.outgoing.tokens_after
        at_risk = (
            request.window and request.window.truncates and 2 * counted > request.window.tokens
        )
        if at_risk or self._was_truncated(completion) or not self.prompt:
            return
        if (
            request.model
            and counted == self.prompt.tokens
            and (reported := prompt_tokens(completion))
        ):
            calibration.observe(editor.records, editor.info.owner, request.model, counted, reported)
