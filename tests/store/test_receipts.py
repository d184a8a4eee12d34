"""What is kept of each prompt stays small, and still gives the prompt back."""

import pytest
from sqlalchemy import func, select

from moorline import Completion
from moorline.store.schema import attachments, receipts, shared_texts
from tests.prompts import sent
from tests.turn.clients.client import Client, assistant, user
from tests.turn.clients.test_planning import TOOLS, step

RULES = "Answer as the heron would. " * 200


def sizes(engine, *columns):
    with engine.runtime.store.database.read() as connection:
        return [sum(row) for row in connection.execute(select(*map(func.length, columns)))]


def through_the_proxy(engine, steps):
    agent, messages = Client(engine, tools=TOOLS), [user("Read it all")]
    for calling, result in steps:
        exchange = agent.begin(messages)
        exchange.finish(Completion(calling, finish_reason="tool_calls"))
        yield agent.session, exchange.context
        messages = [*messages, calling, result]


def through_the_library(engine, steps, budget=10**6):
    chat = engine.session("agent")
    chat.add("user", "Read it all")
    for calling, result in steps:
        with chat.begin(tools=TOOLS, budget=budget, policy="agent") as turn:
            turn.finish(Completion(calling, finish_reason="tool_calls"))
        yield chat, turn.context
        chat.extend([result])


def with_stubs(engine, steps):
    return through_the_library(engine, steps, budget=3000)


@pytest.mark.parametrize("run", [through_the_proxy, through_the_library, with_stubs])
def test_a_long_runs_receipts_do_not_grow(engine, run):
    steps = list(run(engine, (step(number, words=60) for number in range(60))))
    chat, context = steps[-1]
    kept = sizes(engine, receipts.c.layout, receipts.c.inputs)
    assert max(kept) < 1.3 * sorted(kept)[5]
    *_, last = replies = [node for node in chat.path() if node.role == "assistant"]
    past = chat.prompt(last.id)
    assert (past.messages, past.trace.items) == (context.messages, context.trace.items)

    edited = chat.edit(chat.path()[40].id, "Another result")
    assert chat.prompt(last.id).messages == context.messages
    given = [edited.id in sent(each) for _, each in steps]
    assert [chat.node(reply.id).stale for reply in replies] == given and sum(given) > 30


def test_sessions_share_a_system_prompt_and_tools_until_the_last_is_deleted(engine):
    def answered(name, owner="local"):
        chat = engine.session(name, owner=owner)
        with chat.begin("Hi", system=RULES, tools=TOOLS) as turn:
            return chat, turn.finish(Completion(assistant("Hello"), finish_reason="stop"))

    chats = [answered(name) for name in "abc"]
    assert max(sizes(engine, attachments.c.body)) < 100
    assert len(sizes(engine, shared_texts.c.body)) == 2
    answered("a", owner="another")
    assert len(sizes(engine, shared_texts.c.body)) == 4

    engine.delete_owner("another"), engine.delete(chats[0][0]), engine.delete(chats[1][0])
    chat, reply = chats[2]
    assert chat.prompt(reply.id).messages == reply.context.messages
    assert chat.prompt(reply.id).trace.layout.tools == TOOLS
    chat.delete(reply.id)
    assert sizes(engine, shared_texts.c.body) == []
