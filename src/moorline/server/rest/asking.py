"""Asking the model. The server owns each generation, so a client that leaves loses nothing."""

import asyncio
import time
from collections.abc import AsyncIterable, AsyncIterator
from typing import Annotated, Literal

from anyio import to_thread
from fastapi import Depends
from fastapi.sse import EventSourceResponse
from typing_extensions import TypedDict

from moorline import Options
from moorline.answers import Answer, Ending
from moorline.errors import InvalidInputError, ModelError, MoorlineError
from moorline.phrases.problems import Problem
from moorline.server.failures import Coding, coding
from moorline.server.rest.prompts import Budget, Draft
from moorline.server.rest.routing import Body, Chat, Signed, new_router
from moorline.server.state import Shared, State
from moorline.session import Session
from moorline.text.tokens import well_formed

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
def ask(given: Draft, chat: Chat, caller: Signed, state: Shared) -> Generation:
    """Returns once the question is stored. To edit a question, ask with its parent as focus."""
    if not (given.text or "").strip():
        raise InvalidInputError(Problem.QUESTION_EMPTY())
    return _start(state, chat, given.text, given.options(caller))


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


def _answer(generation: str, chat: Chat, state: Shared) -> Answer:
    return state.engine.answers.get(chat, generation)


@router.get(f"{_GENERATION}/events", response_class=EventSourceResponse)
async def follow_generation(
    answer: Annotated[Answer, Depends(_answer)], chat: Chat, state: Shared
) -> AsyncIterable[Delta | Done | Failed]:
    """The text from its start, then as it arrives, then the end. Leaving does not stop it."""
    async for event in _events(state, chat, answer):
        if isinstance(event, str):
            yield Delta(type="delta", text=well_formed(event))
        elif event.error:
            yield Failed(type="error", message=well_formed(event.error), **coding(event.error))
        else:
            yield Done(type="done", node=event.reply)


@router.post(f"{_GENERATION}/stop", status_code=204)
def stop_generation(generation: str, chat: Chat, state: Shared) -> None:
    """What has arrived is stored, and marked `partial`."""
    state.engine.answers.stop(chat, generation)


def _start(state: State, chat: Session, text: str | None, options: Options) -> Generation:
    if not state.engine.upstream.follow():
        raise ModelError(Problem.NO_MODEL_CHOSEN())
    model, began = state.engine.model(), time.perf_counter()
    stream = chat.stream(text, model=model, **options)
    trace = stream.context.trace
    state.metrics.turn(time.perf_counter() - began, trace.history_tokens, trace.tokens)
    answer = state.engine.answers.start(chat, stream)
    return {"id": answer.id, "question": answer.question.id, "text": ""}


async def _events(state: State, chat: Session, answer: Answer) -> AsyncIterator[str | Ending]:
    sent = 0
    while not state.closing.is_set():
        # The ending is read first, so that no piece can arrive between the two and be lost.
        ending, pieces = answer.ending, answer.pieces[sent:]
        sent += len(pieces)
        if text := "".join(pieces):
            yield text
        if ending:
            yield ending
            return
        await asyncio.sleep(_FRAME_SECONDS if answer.live else _POLL_SECONDS)
        if not answer.live:
            try:
                answer = await to_thread.run_sync(state.engine.answers.get, chat, answer.id)
            except MoorlineError as error:
                answer.ending = Ending(error=error.phrase)
