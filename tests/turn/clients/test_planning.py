import pytest

from moorline.wire import Completion
from tests.prompts import small_talk, text
from tests.turn.clients.client import Client, assistant, user
from tests.upstream import call, problems, vector

TOOLS = [{"type": "function", "function": {"name": "read", "parameters": {"type": "object"}}}]


def step(number, words=300):
    thinking = {"thinking_blocks": [{"type": "thinking", "signature": "x"}]}
    return [
        assistant(None) | {"tool_calls": [call("read", {"page": number})]} | thinking,
        {"role": "tool", "tool_call_id": "call_1", "content": f"page {number} " + "word " * words},
    ]


@pytest.mark.parametrize(
    "messages",
    [
        [user("a"), user("b"), assistant(""), assistant("c"), user("d  \n\n\n\ne")],
        [assistant("Hello"), {"role": "system", "content": "late"}, user("a") | {"name": "李 雷"}],
        [user("a"), {"role": "tool", "tool_call_id": "none", "content": "stray"}, user("a")],
        [user("a"), step(1)[0], user("never mind")],
        [user("a"), assistant("b") | {"tool_calls": [], "x": None}, user("")],
        [user("Count"), assistant("1, 2,")],
        [user("broken \ud83d \0")],
        [assistant("Only me")],
    ],
)
def test_a_history_that_fits_goes_as_it_came(client, messages):
    exchange = client().send(messages)
    assert exchange.outgoing.messages is messages
    assert not exchange.failure


def test_facts_and_summaries_are_not_added_to_a_history_that_fits(client, engine):
    chat = client(user("I am vegetarian. Help me plan a trip."), assistant("Yes"), *small_talk(25))
    chat.say("Go on")
    engine.wait()
    assert chat.say("What can I eat?").outgoing.messages is chat.sent


def test_reasoning_that_the_client_dropped_does_not_count_against_it(client):
    chat = client(budget=300)
    for number in range(5):
        chat.messages.append(user(f"Question {number}"))
        exchange = chat.begin(messages := chat.messages.copy())
        assert exchange.outgoing.messages is messages
        reply = assistant(f"Answer {number}")
        thinking = {"reasoning_content": "hm " * 500}
        exchange.finish(Completion(reply | thinking, finish_reason="stop"))
        chat.messages.append(reply)


def test_a_long_historys_question_is_embedded_once(open_engine):
    embedded = []

    def embed(texts):
        embedded.extend(texts)
        return list(map(vector, texts))

    chat = Client(open_engine(embedder=embed), *small_talk(60), budget=200)
    assert "sourdough" in text(chat.say("How does the starter affect the oven?"))
    assert embedded.count("How does the starter affect the oven?") == 1


def test_cache_marks_do_not_pile_up(client):
    chat = client(budget=150)
    for number in range(12):
        part = {"type": "text", "text": f"Question {number}"}
        marked = user([part | {"cache_control": {"type": "ephemeral"}}])
        exchange = chat.send([*chat.messages, marked])
        chat.messages += [user([part]), assistant("Noted.")]
        assert str(exchange.outgoing.messages).count("cache_control") == 1
        assert "cache_control" in exchange.outgoing.messages[-1]["content"][-1]
    assert exchange.outgoing.tokens_after < exchange.outgoing.tokens_before


def test_an_agent_with_an_unknown_window_is_never_cut(client):
    messages = [user("Read it all"), *(each for n in range(40) for each in step(n))]
    exchange = client(tools=TOOLS).send(messages)
    assert exchange.outgoing.messages is messages
    assert exchange.outgoing.tokens_before > 12_000


def test_an_agent_is_stubbed_in_batches_from_four_fifths_of_the_window(client):
    agent, messages, stubs = client(tools=TOOLS, window=12_000), [user("Read it all")], []
    for number in range(50):
        messages = [*messages, *step(number)]
        exchange = agent.send(messages)
        if exchange.outgoing.tokens_before <= 9600:
            assert exchange.outgoing.messages is messages
            continue
        stubs.append(text(exchange).count("omitted"))
        assert problems(exchange.outgoing.messages) == []
        assert exchange.outgoing.messages[-1] == messages[-1]
        assert 5000 < exchange.outgoing.tokens_after < 10_000
        if stubs[-1]:
            assert len(exchange.outgoing.messages) == len(messages)
            assert not any("thinking_blocks" in message for message in exchange.outgoing.messages)
    assert stubs == sorted(stubs) and stubs[-1] and len(set(stubs)) < len(stubs) / 3


def test_an_agent_keeps_its_history_beside_a_pin(client):
    agent = client(tools=TOOLS, name="agent")
    messages = [user("Read it all"), *(each for n in range(40) for each in step(n))]
    agent.send(messages)
    agent.session.pin(agent.session.add("note", "Rule. " * 9000).id)
    prompt = text(agent.send(messages))
    assert "Rule." in prompt and all(f"page {n} " in prompt for n in range(40))


def test_a_chosen_budget_binds_an_agent(client):
    messages = [user("Read it all"), *(each for n in range(10) for each in step(n))]
    assert client(tools=TOOLS, budget=500).send(messages).outgoing.tokens_after < 1000
