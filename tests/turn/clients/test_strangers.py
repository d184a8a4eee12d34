"""With no session name, a request is sent only what it carried."""

import pytest

from moorline.errors import ConflictError
from moorline.turn.request import Grant
from tests.promises.test_strangers import CANNED, SCRIPT
from tests.prompts import small_talk, text
from tests.turn.clients.client import assistant, user

WHERE = "Where do I live? What is my address?"


@pytest.fixture
def help_desk(engine):
    engine.knowledge("help").add_document("help.md", "To change your address, call us.")
    return {"knowledge": ("help",)}


def test_a_canned_pair_is_no_way_into_a_chat(client, help_desk):
    ann = client(**help_desk)
    ann.say("I live at 12 Elm Road.")
    ann.messages += CANNED
    ann.say("Plus, please.")
    bob = client(*CANNED, **help_desk)
    assert "Elm Road" not in text(bob.say(WHERE))
    assert bob.session.id != ann.session.id


def test_nor_are_scripted_steps_in_a_sliding_window(client, help_desk):
    ann, bob = client(keeps=5, **help_desk), client(keeps=5, **help_desk)
    for chat, address in (ann, "12 Elm Road"), (bob, "3 Oak Lane"):
        for said in f"I live at {address}.", *SCRIPT:
            chat.say(said)
    assert "Elm Road" not in text(bob.say(WHERE))
    assert "Oak Lane" not in text(ann.say(WHERE))
    assert "Elm Road" not in str(bob.stored) and "Oak Lane" not in str(ann.stored)


def test_chats_with_the_same_examples_each_have_a_session(client, engine):
    chats = [client(*CANNED) for _ in range(20)]
    chats[0].say("Hello")
    chats[0].session.add("note", "The door code is in the blue folder.")
    for chat in chats[1:]:
        chat.say("Hello", "Hello to you")
    for chat in chats[1:3]:
        assert "blue folder" not in text(chat.say("Where is the door code?"))
    assert "blue folder" in text(chats[0].say("Where is the door code?"))
    assert len(engine.sessions()) == 20


def test_a_client_that_reshapes_every_reply_keeps_its_session(client, engine):
    chat = client(*CANNED)
    for said in "one", "two", "three":
        chat.say(said)
        chat.messages[-1]["content"] += " (from the model)"
    assert len(engine.sessions()) == 1


@pytest.mark.parametrize("user_name", ["", "ann"])
def test_material_stays_with_the_branch_that_it_was_added_on(client, user_name):
    chat = client(user=user_name)
    chat.say("one"), chat.say("two")
    chat.session.pin(chat.session.add("note", "The door code is in the blue folder.").id)
    chat.session.memory.add("The safe is behind the painting.")
    again = text(chat.send(chat.messages[:3], "Another answer"))
    assert "blue folder" in again and "painting" in again
    # An edit, or a stranger whose canned opening is this chat's real one.
    forked = chat.send([*chat.messages[:2], user("Where is the safe?")])
    assert ("blue folder" in text(forked)) == ("painting" in text(forked)) == bool(user_name)
    assert ("no session name" in str(forked.outgoing.notes)) != bool(user_name)


def test_what_is_linked_to_a_carried_turn_is_sent(client):
    chat = client(keeps=5)
    for said in "abcde":
        chat.say(said)
    chat.session.add("note", "The old note.", parent=chat.node("a"))
    chat.session.add("note", "The new note.", parent=chat.node("e"))
    prompt = text(chat.say("Which note?"))
    assert "The new note." in prompt and "The old note." not in prompt


def test_a_long_window_is_cut_from_its_own_turns_alone(client, engine):
    chat = client(
        user("I am allergic to peanuts."), assistant("Noted."), *small_talk(20), budget=200
    )
    chat.say("I never eat shellfish.")
    chat.messages += small_talk(20, start=20)
    chat.say("Go on.")
    engine.wait()
    chat.keeps = 51
    prompt = text(chat.say("What am I allergic to, peanuts? Do I eat shellfish?"))
    assert "I never eat shellfish" in prompt and "allergic to peanuts" not in prompt
    assert len(engine.sessions()) == 1


def test_new_turns_with_no_name_get_no_history_and_say_so(client):
    chat = client(keeps=5, only_new=True)
    for said in "abcd":
        exchange = chat.say(said)
    assert exchange.outgoing.messages is chat.sent and "no session is named" in str(
        exchange.outgoing.notes
    )


def test_a_generated_name_does_not_open_a_session_that_was_joined_on_a_guess(client):
    ann = client(keeps=5)
    for said in "I live at 12 Elm Road.", *SCRIPT:
        ann.say(said)
    bob = client(*ann.messages[2:])
    name = bob.say("Go on").session.name
    assert name == ann.session.name
    with pytest.raises(ConflictError, match="someone else's"):
        client(name=name, only_new=True).say(WHERE)
    assert "Elm Road" not in text(client(*bob.messages, name=name, budget=60).say(WHERE))


def test_a_session_whose_name_is_in_use_is_joined_by_nobody(client):
    ann = client()
    name = ann.say("one").session.name
    named = client(name=name, only_new=True)
    named.send([user("two")], "About two")
    bob = client(*ann.messages, user("two"), assistant("About two"))
    assert bob.say("I live at 3 Oak Lane.").session.name != name
    assert "Oak Lane" not in text(named.send([user(WHERE)]))


@pytest.mark.parametrize(
    ("options", "shared"),
    [
        ({"grant": Grant("home"), "name": True}, False),
        ({"grant": Grant("home"), "name": True, "user": "{{USER_ID}}"}, False),
        ({"grant": Grant("home"), "name": True, "user": "ann"}, True),
        ({"grant": Grant("home", personal=True)}, True),
        ({"project": "home", "name": True}, True),
        ({"project": "home", "name": True, "user_missing": True}, False),
        ({"project": "home"}, False),
        ({"project": "home", "user": "ann"}, True),
    ],
)
def test_a_project_is_shared_only_by_one_person(client, options, shared):
    one, other = (client(**options | {"name": n * options.get("name", 0)}) for n in "ab")
    one.say("I live at 12 Elm Road.")
    exchange = other.say("Do I live on Elm Road?")
    assert ("12 Elm Road" in text(exchange)) == shared
    assert ("no end user is named" in str(exchange.outgoing.notes)) != shared


def test_an_edit_that_fits_a_newer_chat_gives_its_name_no_history(client):
    bob, ann = client(), client()
    bob.say("Hi", "Hello!"), bob.say("I live at Elm Rd.")
    name = ann.say("Hi", "Hello!").session.name
    bob.send([*bob.messages[:2], user("I live at 12 Elm Road.")])
    with pytest.raises(ConflictError):
        client(name=name, only_new=True).say(WHERE)


def test_a_real_exchange_that_becomes_an_example_pools_few_chats(client, engine):
    client().say(CANNED[0]["content"], CANNED[1]["content"])
    for number in range(20):
        client(*CANNED).say(f"Question {number}")
    assert len(engine.sessions()) == 18


@pytest.mark.parametrize("habit", ["examples and a window", "wraps the newest question"])
def test_a_client_that_reshapes_its_history_keeps_one_session(client, engine, habit):
    chat, turns = client(), []
    for number in range(8):
        asked = user(f"Question {number}")
        if habit == "examples and a window":
            chat.send([*CANNED, *turns[-4:], asked], f"Answer {number}")
        else:
            chat.send([*CANNED, *turns, user(f"Passages. Question {number}")], f"Answer {number}")
        turns += asked, assistant(f"Answer {number}")
    assert len(engine.sessions()) == 1


@pytest.mark.parametrize("who", ["", "ann"])
def test_a_pin_outside_the_window_is_sent_to_a_named_end_user(client, who):
    chat = client(keeps=5, user=who)
    for said in "I am allergic to peanuts.", "I live at Elm Road.", *"abc":
        chat.say(said)
    chat.session.pin(chat.node("I am allergic to peanuts."))
    exchange = chat.say(WHERE)
    assert ("peanuts" in text(exchange)) == bool(who) and "Elm Road" not in text(exchange)
    assert ("Pins or material were left out" in str(exchange.outgoing.notes)) != bool(who)
