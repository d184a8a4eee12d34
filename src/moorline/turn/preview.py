"""The pipeline as far as the model, for a question that is not stored."""

from dataclasses import dataclass, field, replace

from moorline.assemble.assembly import assemble
from moorline.assemble.context import Context
from moorline.drift import Drift
from moorline.turn.encode import encode
from moorline.turn.gather import consult, gathering
from moorline.turn.locate import unstored
from moorline.turn.request import Request
from moorline.turn.runtime import Runtime
from moorline.wire import plain

_PREVIEWS_KEPT = 8


@dataclass(slots=True)
class _Previews:
    state: object = None
    by_request: dict[str, Context] = field(default_factory=dict)


def preview(runtime: Runtime, request: Request) -> Context:
    """The prompt that an application's request would get. Nothing is stored."""
    with runtime.worker.giving_way():
        location = unstored(runtime, request)
        snippets = consult(runtime, request, location)
        with gathering(runtime, request, location, snippets) as gatherer:
            previews, state = location.replica.derived(_Previews), gatherer.state()
            if previews.state != state or len(previews.by_request) >= _PREVIEWS_KEPT:
                previews.state, previews.by_request = state, {}
            asked = repr((request, location.question and location.question.at.date()))
            known = None if snippets else previews.by_request.get(asked)
            prompt = known or assemble(gatherer.gather(), gatherer.budget, gatherer.meter)
            # One that was made without the embedder would be stale as soon as that is there.
            if not (snippets or gatherer.question.lacked_embedder):
                previews.by_request[asked] = prompt
        outgoing = encode(runtime, request, location, prompt)
    messages = list(map(plain, outgoing.messages))
    return replace(prompt, messages=messages, placeholders=outgoing.placeholders)


def judge_drift(runtime: Runtime, request: Request) -> Drift:
    """The verdict that an application's question would get. Nothing is stored."""
    location = unstored(runtime, request)
    with runtime.worker.giving_way(), gathering(runtime, request, location) as gatherer:
        return gatherer.question.drift()
