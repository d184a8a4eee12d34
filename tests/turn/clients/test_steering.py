"""What was done on the canvas holds, whatever the client resends and whatever fails."""

import json

import pytest

from moorline.errors import StoreError
from moorline.store.replica import Replica
from moorline.wire import Completion
from tests.turn.clients.client import Client, assistant, user
from tests.upstream import call, problems

ACTIONS = {
    "delete": lambda session, node: session.delete(node),
    "mute": lambda session, node: session.mute(node),
    "edit": lambda session, node: session.edit(node, "something else"),
}


@pytest.fixture(params=[("", "delete"), ("", "edit"), ("chat", "mute")], ids=str)
def steered(request, client):
    name, action = request.param
    chat = client(name=name)
    chat.say("one"), chat.say("two"), chat.say("the secret", "ok"), chat.say("four")
    ACTIONS[action](chat.session, chat.node("the secret"))
    return chat


def assert_safe(exchange):
    assert "secret" not in json.dumps(exchange.outgoing.messages)
    assert problems(exchange.outgoing.messages) == []


def test_a_resend_undoes_nothing(steered):
    before = steered.stored
    assert_safe(steered.say("five"))
    assert steered.stored == [*before, "five", "About five"]


@pytest.mark.parametrize("changed", [1, 2, 3])
def test_nor_does_an_earlier_edit_in_the_client(steered, changed):
    steered.messages[changed]["content"] = "changed"
    assert_safe(steered.say("five"))
    assert_safe(steered.say("six"))


def test_nor_does_a_client_that_trims(steered):
    steered.keeps = 5
    assert_safe(steered.say("five"))


def test_nor_does_regenerating_its_answer(steered):
    exchange = steered.send(steered.messages[:5])
    assert_safe(exchange)
    assert exchange.outgoing.messages[-1]["role"] == "user"


def test_the_same_words_can_be_said_again(steered):
    assert steered.say("the secret").outgoing.messages[-1] == user("the secret")


def test_a_side_call_leaves_it_out_too(steered):
    assert_safe(steered.send([*steered.messages, user("Generate a title for this conversation.")]))


def test_when_the_question_is_past_the_window_the_rest_goes_as_sent(steered):
    steered.window = 100
    question = user("word " * 300)
    exchange = steered.send([*steered.messages, question], "Answered anyway")
    assert_safe(exchange)
    assert "window" in exchange.failure
    assert exchange.outgoing.messages[:4] + exchange.outgoing.messages[-1:] == [
        *steered.messages[:4],
        question,
    ]
    assert steered.stored[-1] == "Answered anyway"


@pytest.mark.parametrize("odd", [{"role": "ipython", "content": "x"}, user(["x"]), user(7), {}])
def test_a_message_that_cannot_be_stored_goes_upstream_all_the_same(steered, odd):
    exchange = steered.send([*steered.messages, odd])
    assert exchange.failure and exchange.outgoing.messages[-1] == odd
    assert "secret" not in json.dumps(exchange.outgoing.messages)


def test_when_the_store_cannot_be_written(steered, monkeypatch):
    def full(self):
        raise StoreError("the disk is full")

    monkeypatch.setattr(Replica, "edit", full)
    exchange = steered.send([*steered.messages, user("five")])
    assert exchange.failure == "the disk is full"
    assert_safe(exchange)


def test_when_the_store_cannot_be_read_only_an_opening_goes(client, engine):
    chat = client()
    chat.say("one")
    engine.runtime.store.database.close()
    assert chat.send([user("hi")]).outgoing.messages == [user("hi")]
    with pytest.raises(StoreError):
        chat.say("two")


def test_a_deleted_reply_that_the_model_repeats_stays_deleted(client):
    chat = client(name="chat")
    chat.say("one", "the secret")
    chat.session.delete(chat.node("the secret"))
    chat.send([user("one")], "the secret")
    assert_safe(chat.say("two"))


def test_an_edit_in_a_doubtful_twin_is_not_shown_to_the_other(client):
    one, other = client(), client()
    one.say("hi", "Hello!"), other.say("hi", "Hello!")
    other.session.edit(other.node("hi"), "my secret")
    assert_safe(one.say("next"))


def test_a_deleted_call_and_result_keep_a_valid_order_in_the_fallback(client):
    calling = assistant(None) | {"tool_calls": [call("find", {"who": "secret"})]}
    result = {"role": "tool", "tool_call_id": "call_1", "content": "secret"}
    thought = assistant("Done") | {"thinking_blocks": [{"signature": "x"}]}
    chat = client(user("Look it up"), calling, result, thought, window=100)
    chat.say("Thanks")
    chat.session.delete(*(node.id for node in chat.session.nodes()[1:3]))
    exchange = chat.send([*chat.messages, user("word " * 300)])
    assert_safe(exchange)
    assert exchange.failure and exchange.outgoing.messages[3] == assistant("Done")


@pytest.mark.parametrize("options", [{}, {"budget": 20}, {"window": 10}, {"side_call": True}])
def test_masking_holds_on_every_way_out(open_engine, options):
    chat = Client(open_engine(mask_upstream=True), **options)
    system = {"role": "system", "content": "Support is on 13912345678."}
    exchange = chat.begin([system, user("a " * 50), assistant("b"), user("我的手机是13812345678")])
    assert "12345678" not in json.dumps(exchange.outgoing.messages)
    assert sorted(exchange.outgoing.placeholders.values()) == ["13812345678", "13912345678"]
    exchange.finish(
        Completion(assistant(" ".join(exchange.outgoing.placeholders)), finish_reason="stop")
    )
    assert options.get("side_call") or "13812345678" in chat.stored[-1]


def test_without_its_key_a_store_refuses_rather_than_resend_what_was_deleted(open_engine):
    chat = Client(open_engine(key="the right key"), name="chat")
    chat.say("the secret", "Noted")
    keyless = Client(open_engine(key="another key"), name="other")
    assert keyless.say("Nothing has been deleted yet").outgoing.messages
    chat.session.delete(chat.node("the secret"))
    with pytest.raises(StoreError, match="cannot be recognised"):
        keyless.send([*chat.messages, user("Go on")])
