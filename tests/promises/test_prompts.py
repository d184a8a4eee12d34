"""What holds for every prompt, over random graphs, forks, budgets and text."""

import os

import pytest

from moorline import Policy
from moorline.text.tokens import o200k
from moorline.wire import REPLY_OVERHEAD, message_tokens
from tests.promises.world import World
from tests.prompts import text
from tests.upstream import problems

SEEDS = range(int(os.environ.get("MOORLINE_TEST_SEEDS", "10")))
NOTHING_BUT_FIXED = Policy(layers=())


def size(messages):
    return sum(message_tokens(message, o200k) for message in messages) + REPLY_OVERHEAD


def keeps_its_budget(world, request, context):
    fixed = world.chat.context(**request | {"policy": NOTHING_BUT_FIXED})
    assert context.tokens == size(context.messages)
    assert context.tokens - size(fixed.messages) <= request["budget"]


def is_a_valid_request(world, request, context):
    assert problems(context.messages) == []
    prompt = text(context)
    for known in world.known.values():
        if known.text and known.text.strip():
            assert prompt.count(known.text) <= 1
    if request["message"]:
        assert context.messages[-1]["content"].endswith(request["message"])


def shows_nothing_invisible(world, request, context):
    prompt, visible = str(context.messages), world.visible(request["focus"], request["links"])
    for known in world.known.values():
        assert known.id in visible or known.mark not in prompt


def is_accounted_for(world, request, context):
    included = [item for item in context.trace.items if item.included]
    assert sum(item.tokens for item in included) == context.tokens
    assert all(item.tokens >= 0 for item in included)
    assert context.trace.left >= 0
    prompt = text(context)
    for known in world.known.values():
        verdict = context.trace.explain(known.id)
        assert verdict.why
        whole = verdict.spans is None and "outline" not in verdict.why
        if verdict.included and whole and known.text.strip():
            assert known.mark in prompt
    for node in world.chat.nodes(memories=True, deleted=True):
        assert context.trace.explain(node.id).why


@pytest.mark.parametrize("seed", SEEDS)
def test_promises_hold(engine, seed):
    world = World(engine, seed)
    version = world.chat.info.version
    for _ in range(25):
        request = world.request()
        context = world.chat.context(**request)
        for promise in (
            keeps_its_budget,
            is_a_valid_request,
            shows_nothing_invisible,
            is_accounted_for,
        ):
            promise(world, request, context)
    assert world.chat.info.version == version


@pytest.mark.parametrize("seed", SEEDS[:3])
def test_text_is_stored_verbatim_and_another_process_assembles_the_same(open_engine, seed):
    world = World(open_engine(), seed)
    reopened = open_engine().session(world.chat.name)
    for known in world.known.values():
        assert reopened.node(known.id).content == (known.text or "")
    for _ in range(10):
        request = world.request()
        assert reopened.context(**request).messages == world.chat.context(**request).messages


@pytest.mark.parametrize("seed", SEEDS[:3])
def test_each_answer_keeps_the_prompt_that_it_had(open_engine, upstream, seed):
    world = World(open_engine(upstream=upstream.url, model="mock"), seed)
    chat, prompts = world.chat, {}
    for _ in range(8):
        request = world.request() | {"message": world.text()[1]}
        expected = chat.context(**request).messages
        reply = chat.ask(**request)
        assert reply.context.messages == expected
        prompts[reply.id] = expected
    for node in chat.nodes()[:-16]:
        chat.edit(node.id, "changed since")
    for reply, expected in prompts.items():
        past = chat.prompt(reply)
        # Memories drawn from an edited message are erased with its old text.
        if not any(piece.node.deleted for piece in past.trace.layout.pieces):
            assert past.messages == expected
        assert "changed since" not in text(past)
