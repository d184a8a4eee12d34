"""Asking the model. The server owns each generation, so a client that leaves loses nothing."""

import asyncio
import time
from collections.abc import AsyncIterable, AsyncIterator
from typing import Annotated, Literal

from anyio import to_thread
from fastapi import Depends
from fastapi.sse import EventSourceResponse
from typing_extensions import TypedDict

from moorline.errors import InvalidInputError, MoorlineError
from moorline.phrases.problems import Problem
from moorline.server.failures import Coding, coding
from moorline.server.generations import Ending, question_of
from moorline.server.rest.prompts import Budget, Draft
from moorline.server.rest.routing import Body, Chat, Signed, new_router
from moorline.server.state import Shared, State
from moorline.session import Session
from moorline.text.tokens import well_formed
from moorline.turn.options import Options

router = new_router("asking")

_GENERATION = "/sessions/{session}/generations/{generation}"
_FRAME_SECONDS = 0.025
_POLL_SECONDS = 0.2


class Generation(TypedDict):
    id: str
    question: str
    text: str


class Regeneration(Body):
    budget: Budget = None


class Delta(TypedDict):
    type: Literal["delta"]
    text: str


class Done(TypedDict):
    type: Literal["done"]
    node: str | None


class Failed(Coding):
    type: Literal["error"]
    message: str


@router.post("/sessions/{session}/ask", status_code=202)
def ask(draft: Draft, chat: Chat, caller: Signed, state: Shared) -> Generation:
    """Returns once the question is stored. To edit a question, ask with its parent as focus."""
    if not (draft.text or "").strip():
        raise InvalidInputError(Problem.QUESTION_EMPTY())
    return _start(state, chat, draft.text, draft.options(caller))


@router.post("/sessions/{session}/nodes/{node}/regenerate", status_code=202)
def regenerate(
    node: str, chat: Chat, caller: Signed, state: Shared, given: Regeneration | None = None
) -> Generation:
    """Another answer to a question, or to an answer's question, as a fork."""
    question = chat.node(node)
    if question.role == "assistant" and question.parent:
        question = chat.node(question.parent)
    if question.deleted or question.role not in ("user", "tool", "function"):
        raise InvalidInputError(Problem.NOT_ANSWERABLE())
    draft = Draft(focus=question.id, budget=given.budget if given else None)
    return _start(state, chat, None, draft.options(caller))


def _known(generation: str, chat: Chat) -> str:
    question_of(chat, generation)
    return generation


GenerationId = Annotated[str, Depends(_known)]


@router.get(f"{_GENERATION}/events", response_class=EventSourceResponse)
async def follow_generation(
    name: GenerationId, chat: Chat, state: Shared
) -> AsyncIterable[Delta | Done | Failed]:
    """The text from its start, then as it arrives, then the end. Leaving does not stop it."""
    async for event in _events(state, chat, name):
        if isinstance(event, str):
            yield Delta(type="delta", text=well_formed(event))
        elif event.error:
            yield Failed(type="error", message=well_formed(event.error), **coding(event.error))
        else:
            yield Done(type="done", node=event.reply)


@router.post(f"{_GENERATION}/stop", status_code=204)
def stop_generation(name: GenerationId, chat: Chat, state: Shared) -> None:
    """What has arrived is stored, and marked `partial`."""
    state.generations.stop(chat, name)


def _start(state: State, chat: Session, text: str | None, options: Options) -> Generation:
    model, began = state.upstream.model(), time.perf_counter()
    stream = chat.stream(text, model=model, **options)
    trace = stream.context.trace
    state.metrics.turn(time.perf_counter() - began, trace.history_tokens, trace.tokens)
    name = state.generations.start(chat, stream)
    return {"id": name, "question": stream.question.id, "text": ""}


async def _events(state: State, chat: Session, name: str) -> AsyncIterator[str | Ending]:
    generation, sent = state.generations.here(chat, name), 0
    while not state.closing.is_set():
        if generation:
            ending, pieces = generation.ending, generation.pieces[sent:]
            text, sent = "".join(pieces), sent + len(pieces)
        else:
            try:
                outcome = await to_thread.run_sync(state.generations.outcome, chat, name)
            except MoorlineError as error:
                outcome = "", Ending(error=error.phrase)
            text, ending = outcome or ("", None)
        if text:
            yield text
        if ending:
            yield ending
            return
        await asyncio.sleep(_FRAME_SECONDS if generation else _POLL_SECONDS)
