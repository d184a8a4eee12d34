import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from moorline.turn.clients.history import History
from moorline.wire import Completion
from tests.prompts import small_talk, text
from tests.turn.clients.client import assistant, user

named_or_not = pytest.mark.parametrize("name", ["", "chat"])


@named_or_not
def test_a_resend_adds_nothing_and_a_regeneration_or_edit_forks(client, engine, name):
    chat = client(name=name)
    chat.say("one"), chat.say("two")
    chat.send(chat.messages[:3], "About two")
    assert chat.stored == ["one", "About one", "two", "About two"]
    chat.send(chat.messages[:3], "Again")
    edited = chat.send([*chat.messages[:2], user("three")])
    assert text(edited) == "one\nAbout one\nthree"
    assert chat.stored[4:] == ["Again", "three", "Noted."]
    assert len(engine.sessions()) == 1


@named_or_not
def test_system_prompts_and_the_clients_reshaping_do_not_matter(client, engine, name):
    chat = client(name=name)
    chat.send([{"role": "system", "content": "It is 9:00"}, user("one")], "<think>Hm</think> Yes")
    parts = [{"type": "text", "text": "one"}]
    chat.send(
        [{"role": "developer", "content": "9:01"}, user(parts), assistant("Yes\n"), user("2")]
    )
    assert chat.stored == ["one", "<think>Hm</think> Yes", "2", "Noted."]
    assert len(engine.sessions()) == 1


def test_chats_that_open_alike_each_keep_a_session(client, engine):
    chats = [client() for _ in range(12)]
    for chat in chats:
        chat.say("hi", "Hello!")
    for turn in range(2):
        for number, chat in enumerate(chats):
            chat.say(f"secret {number}.{turn}")
    assert len(engine.sessions()) == len({chat.session.id for chat in chats}) == 12
    assert all(chat.stored == text(chat).split("\n") for chat in chats)


@pytest.mark.parametrize("db", ["sqlite", "postgresql"], indirect=True)
def test_twins_at_the_same_moment_each_keep_a_session(client, engine):
    chats = [client() for _ in range(12)]
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda chat: chat.say("hi", "Hello!"), chats))
        list(pool.map(lambda chat: chat.say(f"I am {id(chat)}"), chats))
    assert len(engine.sessions()) == 12
    assert all(chat.stored == text(chat).split("\n") for chat in chats)


def test_a_document_in_one_of_two_twins_reaches_neither_by_guesswork(client):
    one, other = client(), client()
    one.say("hi", "Hello!"), other.say("hi", "Hello!")
    note = other.session.add("note", "The door code is in the blue folder.")
    other.session.pin(note.id)
    assert "blue folder" not in text(one.say("Where is the door code?"))


@pytest.mark.parametrize("who", ["", "ann"])
def test_a_pin_holds_though_older_chats_opened_alike_if_they_are_one_persons(client, who):
    old, new = client(user=who), client(user=who)
    old.say("hi", "Hello!"), old.say("bye"), new.say("hi", "Hello!")
    new.session.pin(new.session.add("note", "Answer in French.").id)
    # The older chat, with its second message edited, would send the very same.
    exchange = new.say("Ready?")
    assert ("Answer in French." in text(exchange)) == bool(who)
    assert ("began the same way" in str(exchange.outgoing.notes)) != bool(who)


def test_only_a_failed_opening_is_taken_for_a_retry(client, engine):
    first, second = client(), client()
    first.send([user("hi")], None), first.send([user("hi")], None)
    running = first.begin([user("hi")])
    assert len(engine.sessions()) == 1
    assert second.send([user("hi")]).session.id != running.session.id
    running.finish(Completion(assistant("Hello"), finish_reason="stop"))
    first.send([user("hi"), assistant("Hello"), user("more")], None)
    assert client().say("hi").session.id != first.session.id


def test_a_shared_greeting_is_no_shared_chat(client):
    one, other = client(assistant("How can I help?")), client(assistant("How can I help?"))
    assert one.say("a").session.id != other.say("b").session.id


@pytest.mark.parametrize("scope", ["owner", "credential", "user"])
@named_or_not
def test_sessions_are_scoped(client, scope, name):
    one = client(name=name, **{scope: "a"})
    one.say("one")
    other = client(*one.messages, name=name, **{scope: "b"})
    assert other.say("two").session.id != one.session.id


def test_an_unnamed_history_never_enters_a_named_session(client):
    named = client(name="chat")
    named.say("one")
    assert client(*named.messages).say("two").session.id != named.session.id


def test_a_shared_template_does_not_move_a_session_to_another_project(client):
    one, other = client(*small_talk(1), project="a"), client(*small_talk(1), project="b")
    assert one.say("x").session.id != other.say("y").session.id
    assert one.session.info.project == "a"


@named_or_not
@pytest.mark.parametrize("keeps", [5, 6])
def test_a_client_that_sends_its_last_turns_extends_one_path(client, engine, name, keeps):
    chat = client(name=name, keeps=keeps)
    for said in ["I am allergic to peanuts.", *"abcdef", "What am I allergic to?"]:
        assert chat.say(said).outgoing.messages is chat.sent
        engine.wait()
    assert chat.stored == text(chat).split("\n")
    assert len(engine.sessions()) == 1
    chat.session.pin(chat.node("I am allergic to peanuts."))
    assert ("peanuts" in text(chat.say("And now?"))) == bool(name)


def test_a_short_stock_exchange_does_not_identify_a_chat(client):
    chat = client()
    chat.say("my secret"), chat.say("thanks", "ok")
    stranger = client(user("thanks"), assistant("ok"), only_new=True)
    assert "my secret" not in text(stranger.say("What did I say?"))


@pytest.mark.parametrize(("name", "keeps"), [("chat", 1), ("chat", 2), ("chat", 3)])
def test_with_only_new_turns_the_rest_is_supplied(client, name, keeps):
    chat = client(name=name, keeps=keeps, only_new=True)
    for said in ["yes", "yes", "one", "two", "three"]:
        assert chat.say(said, f"Reply {len(chat.messages)}").outgoing.messages == chat.messages[:-1]
    assert chat.stored == text(chat).split("\n")


def test_a_new_turn_that_is_retried_is_stored_once(client):
    chat = client(name="chat", only_new=True)
    chat.send([user("one")]), chat.send([user("two")], None)
    chat.begin([user("two")]).finish(Completion(assistant("Cut o")))
    assert text(chat.send([user("two")], "Whole")) == "one\nNoted.\ntwo"
    assert chat.stored == ["one", "Noted.", "two", "Cut o", "Whole"]


def test_new_turns_queue_for_their_session(client):
    chats = [client(name="chat", only_new=True) for _ in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda chat: chat.say(str(id(chat))), chats))
    assert [node.role for node in chats[0].session.path()] == ["user", "assistant"] * 6


def test_a_session_made_with_the_library_is_recognised(client, chat):
    chat.extend([{"role": "system", "content": "Stored rules"}, *small_talk(2)])
    proxied = client(*small_talk(2), name="chat")
    assert proxied.say("more").outgoing.messages is proxied.sent
    assert len(chat.nodes()) == 7


@named_or_not
def test_no_chat_ever_sees_what_it_did_not_send(client, engine, name):
    choose = random.Random(0)
    chats = [client(name=name, budget=200) for _ in range(4)]
    for step in range(60):
        chat = choose.choice(chats)
        if choose.random() < 0.15:
            del chat.messages[2 * choose.randrange(len(chat.messages) // 2 + 1) :]
        stock = len(chat.messages) < 4 or choose.random() < 0.3
        said = "go on" if stock else f"My locker code is K{step}Z, remember it. " + "So. " * 20
        prompt = text(chat.say(said, "ok"))
        assert all(f"K{n}Z" in text(chat) for n in range(60) if f"K{n}Z" in prompt)
        if step % 10 == 0:
            engine.wait()


def test_a_long_history_hashes_as_the_store_does_whatever_was_sent_before(chat, engine):
    messages = small_talk(100)
    for changed in None, 70, 0:
        if changed is not None:
            messages[changed] = user("changed \ud83d")
        nodes = chat.extend(messages, parent="root")
        for _ in range(2):
            history = History(messages, engine.runtime.store.vault)
            assert history.digests == [node.digest for node in nodes]
            assert history.chains == [node.chain for node in nodes]


def test_new_turns_follow_the_first_of_several_choices(client):
    chat = client(name="chat", only_new=True)
    chat.begin([user("Pick")]).finish(
        *[Completion(assistant(t), finish_reason="stop") for t in "ab"]
    )
    assert text(chat.send([user("Why?")])) == "Pick\na\nWhy?"
    assert chat.stored == ["Pick", "a", "b", "Why?", "Noted."]
