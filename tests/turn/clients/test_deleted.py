"""Deleted text stays out however a client reshapes, shortens or resends it."""

import html
import json

import pytest

from moorline.wire import Completion
from tests.promises.test_strangers import CANNED
from tests.prompts import text
from tests.turn.clients.client import assistant, user
from tests.turn.clients.test_steering import ACTIONS
from tests.upstream import call

named_or_not = pytest.mark.parametrize("name", ["", "chat"])
both_databases = pytest.mark.parametrize("db", ["sqlite", "postgresql"], indirect=True)

IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
WORDS = {"type": "text", "text": "the secret"}
MARK = {"cache_control": {"type": "ephemeral", "ttl": "1h"}}
THINKING = {"type": "thinking", "thinking": "Hm.", "signature": "x"}
SHAPES = [
    ([WORDS, IMAGE], [WORDS, IMAGE | MARK]),
    ([WORDS, IMAGE | MARK], [WORDS | MARK, IMAGE]),
    ([THINKING, WORDS], "the secret"),
    ("the secret", [THINKING, WORDS]),
    ([WORDS, IMAGE], "the secret\n[image removed]"),
    ("the secret", "[09:14] the secret"),
]


def everything_stored(engine):
    return str([node.message for session in engine.sessions() for node in session.nodes()])


@named_or_not
@pytest.mark.parametrize("keeps", [None, 5])
@pytest.mark.parametrize("at", [2, 3, 5])
@pytest.mark.parametrize(("first", "later"), SHAPES)
def test_a_reshaped_message_stays_deleted(client, engine, name, keeps, at, first, later):
    chat = client(name=name)
    for turn in 0, 2, 4:
        chat.messages.append(user(first if at == turn else f"Question {turn}"))
        chat.begin(chat.messages.copy())
        chat.messages.append(assistant(first if at == turn + 1 else f"Answer {turn}"))
        chat.last.finish(Completion(chat.messages[-1], finish_reason="stop"))
    chat.session.delete(chat.session.path()[at].id)
    chat.messages[at], chat.keeps = chat.messages[at] | {"content": later}, keeps
    for said in "Go on", "And on":
        assert "secret" not in json.dumps(chat.say(said).outgoing.messages)
    assert "secret" not in everything_stored(engine) and len(engine.sessions()) == 1


@pytest.mark.parametrize("change", ["first message", "short window", "another name"])
def test_a_history_that_matches_no_session_is_cleaned_too(client, change):
    chat = client()
    chat.say("one"), chat.say("the secret", "ok")
    chat.session.delete(chat.node("the secret"))
    match change:
        case "first message":
            chat.messages[0] = user("changed")
        case "short window":
            chat.keeps = 3
        case _:
            chat.options["name"] = "a copy"
    assert "secret" not in text(chat.say("Go on"))


@named_or_not
def test_so_is_a_history_that_was_only_ever_sent_once(client, name):
    chat, messages = client(name=name), [user("the secret"), assistant("ok"), user("Go on")]
    chat.send(messages)
    chat.session.delete(chat.node("the secret"))
    assert "secret" not in text(chat.send(messages))


@both_databases
@named_or_not
@pytest.mark.parametrize("keeps", [None, 5])
def test_a_deleted_session_does_not_come_back(client, engine, name, keeps):
    chat = client(name=name, keeps=keeps)
    for number in range(3):
        chat.say(f"secret {number}", f"secret reply {number}")
    engine.delete(chat.session)
    assert "secret" not in text(chat.send(chat.messages[:-1], None))
    for said in "Something new", "And more":
        assert text(exchange := chat.say(said)).endswith(said) and "secret" not in text(exchange)
    assert "Something new" in text(exchange) and "secret" not in everything_stored(engine)


@named_or_not
def test_nor_does_one_that_arrived_whole(client, engine, name):
    chat, messages = client(name=name), [user("secret 1"), assistant("secret 2"), user("secret 3")]
    chat.send(messages)
    engine.delete(chat.session)
    assert "secret" not in text(chat.send(messages)) + everything_stored(engine)


def test_nor_one_that_the_library_made(client, engine, chat):
    chat.extend(messages := [user("secret 1"), assistant("secret 2")])
    engine.delete(chat)
    assert "secret" not in text(client(*messages, name="chat").say("Go on"))


@named_or_not
@pytest.mark.parametrize("opening", [[], CANNED, [assistant("How can I help?")]])
def test_a_deletion_takes_nothing_from_the_chats_that_open_alike(client, engine, name, opening):
    gone = client(*opening, name=name)
    gone.say("Hi", "Hello!"), gone.say("yes", "ok")
    engine.delete(gone.session)
    for first in "Good day", "Hi":
        chat = client(*opening, name=name and first)
        for said, reply in (first, "Hello!"), ("yes", "ok"), ("Thanks", "ok"):
            assert chat.say(said, reply).outgoing.messages is chat.sent


def test_nor_does_deleting_an_example_in_one_chat_of_several(client):
    one, other = client(*CANNED), client(*CANNED)
    one.say("a"), other.say("b")
    one.session.delete(one.node(CANNED[1]["content"]))
    assert CANNED[1]["content"] not in text(one.say("c"))
    assert CANNED[1]["content"] in text(client(*CANNED).say("d"))


def test_a_restored_or_unmuted_message_goes_again(client):
    chat = client()
    chat.say("one"), chat.say("two")
    kept = chat.session.node(chat.node("one"))
    chat.session.delete(kept.id), chat.session.mute(chat.node("two"))
    chat.session.restore(kept), chat.session.reset(chat.node("two"))
    paste = [user("User: one\nUser: two")]
    assert client(side_call=True).send(paste).outgoing.messages is paste


LONG = {
    "en": "My neighbour Quentin keeps a spare key to the vault under the third flowerpot, "
    'beside "the gnome".\nThe alarm goes quiet when you whistle twice, so bring nobody along.',
    "zh": "我的邻居把保险库的备用钥匙藏在第三个花盆下面，就在石狮子旁边。"
    "吹两声口哨警报就会停下来，别带其他人。",
}
SHORTENINGS = {
    "start": lambda said: said[: len(said) // 3],
    "start and dots": lambda said: said[: len(said) * 3 // 4] + "... [text truncated]",
    "end": lambda said: "…" + said[-len(said) // 2 :],
    "both": lambda said: f"{said[: len(said) // 4]}...{said[-len(said) // 4 :]}",
    "one line": lambda said: " ".join(said.upper().split()),
}
FRAMES = {
    "labels": lambda copy: f"Name it.\nUser: {copy}\nAI: That is kept for the answer.",
    "JSON": lambda copy: json.dumps([user(copy), assistant("That is kept for the answer.")]),
}


@pytest.mark.parametrize("action", [*ACTIONS, "delete the session"])
@pytest.mark.parametrize("said", LONG.values(), ids=LONG)
def test_a_shortened_copy_is_left_out_of_a_side_call(client, engine, action, said):
    chat = client()
    chat.say(said, "Noted.")
    if action in ACTIONS:
        ACTIONS[action](chat.session, chat.node(said))
    else:
        engine.delete(chat.session)
    pieces = {said[at : at + 5].casefold() for at in range(len(said) - 4)}
    for shorten in SHORTENINGS.values():
        for kind, frame in FRAMES.items():
            sent = text(client(side_call=True).send([user(frame(shorten(said)))]))
            copy = json.loads(sent)[0]["content"] if kind == "JSON" else sent.split("\nAI:")[0]
            assert "That is kept for the answer." in sent
            assert not any(piece in copy.casefold() for piece in pieces), copy


@pytest.mark.parametrize(("asking", "mark"), [("Five words", "..."), ("A title", "")])
def test_so_is_one_after_an_instruction_in_words_of_the_clients_own(client, engine, asking, mark):
    chat = client()
    chat.say(LONG["en"])
    chat.session.delete(chat.node(LONG["en"]))
    exchange = client().send([user(f"{asking} for this: {LONG['en'][:40]}{mark}")])
    assert text(exchange) == f"{asking} for this: [deleted]{mark}" and len(engine.sessions()) == 1


def test_a_message_that_only_begins_alike_is_left_alone(client):
    chat = client(name="chat")
    chat.say("I would like to book a flight to the secret island.", "ok")
    chat.say("I would like to book a flight to Rome.", "ok")
    chat.session.delete(chat.session.path()[0].id)
    paste = [user("User: I would like to book a flight to Rome.\nAI: ok")]
    assert client(name="chat", side_call=True).send(paste).outgoing.messages is paste
    again = "I would like to book a flight to the secret island. Tomorrow, please."
    assert text(chat.say(again)).endswith(again) and text(client().say(again)) == again


SUMMARISE = (
    "Condense these lines.\n\nLines:\nHuman: one\nAI: About one\nHuman: {}\nAI: ok\n\nSummary:"
)


@named_or_not
def test_a_call_that_pastes_the_chat_is_no_chat_whatever_it_asks(client, engine, name):
    chat = client(name=name)
    chat.say("one"), chat.say("PIN 4711", "ok")
    summarise = [user(SUMMARISE.format("PIN 4711"))]
    assert client(name=name).send(summarise).outgoing.messages is summarise
    chat.session.delete(chat.node("PIN 4711"))
    assert text(client(name=name).send(summarise)) == SUMMARISE.format("[deleted]")
    assert "4711" not in everything_stored(engine) and len(engine.sessions()) == 1


@pytest.mark.parametrize("only_new", [False, True])
def test_a_paste_in_a_real_turn_or_system_prompt_is_cleaned(client, engine, only_new):
    chat = client(name="chat", only_new=only_new)
    chat.say("one"), chat.say(LONG["zh"], "ok")
    chat.session.delete(chat.node(LONG["zh"]))
    paste = SUMMARISE.format(LONG["zh"])
    chat.keeps = 1 if only_new else None
    chat.messages.insert(0, {"role": "system", "content": paste})
    for said in paste, "Go on":
        assert "花盆" not in text(chat.say(said, "Done.")) + everything_stored(engine)


LAYOUTS = {
    "repr": lambda said: f"Rate this: {[user('one'), assistant(said)]}",
    "brackets": lambda said: f"Rate this.\n[user] one\n[assistant] {said}",
    "headings": lambda said: f"Rate this.\n## Customer\none\n## Agent\n{said}\n## End",
    "one line": lambda said: f"Rate this. Customer: one Agent: {' '.join(said.split())} Thanks.",
    "XML": lambda said: f'Rate this.\n<message type="ai">{html.escape(said)}</message>',
}


@pytest.mark.parametrize("role", ["user", "system"])
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_a_whole_copy_is_found_in_any_layout(client, engine, role, layout):
    chat, said = client(), "Q&A: my landlord is Zebulon.\nHe's at <Flat 9> & owes me 40"
    chat.say("one", said)
    chat.session.delete(chat.node(said))
    messages = [{"role": role, "content": layout(said)}, *[user("Go")] * (role == "system")]
    sent = text(client().send(messages))
    assert "Rate this" in sent and "[deleted]" in sent
    assert not any(word in sent + everything_stored(engine) for word in ("Zebulon", "owes"))


def test_so_are_a_deleted_calls_arguments(client):
    calling = assistant("Sending.") | {"tool_calls": [call("send", {"to": "Zebulon at Flat Nine"})]}
    chat = client(user("Send it"), calling, {"role": "tool", "content": "ok"}, assistant("Sent."))
    chat.say("Thanks")
    chat.session.delete(chat.node("Sending."))
    paste = "Human: Send it\nAI: Sending.[{'name': 'send', 'args': {'to': 'Zebulon at Flat Nine'}}]"
    assert "Zebulon" not in text(client().send([user(paste)]))


def test_and_a_deleted_message_that_the_client_joins_to_the_next(client):
    chat = client()
    chat.say("one"), chat.send([*chat.messages, user(LONG["en"])], None)
    chat.session.delete(chat.node(LONG["en"]))
    assert text(chat.say(f"{LONG['en']}\n\nHello?")).endswith("[deleted]\n\nHello?")


@pytest.mark.parametrize("whole_session", [False, True])
def test_a_new_message_that_holds_the_same_opening_goes_whole(client, engine, whole_session):
    chat, imports = client(), "import numpy as np\nimport pandas as pd\n"
    chat.say(f"{imports}print(the_secret_table)")
    engine.delete(chat.session) if whole_session else chat.session.delete(chat.session.path()[0].id)
    for said in f"Why does this fail?\n{imports}x = 1/0", f"Assistant: {imports}x = 1":
        assert text(client().say(said)) == said


def test_words_of_a_deleted_session_can_be_quoted_in_a_new_one(client, engine):
    (gone := client()).say(LONG["en"])
    engine.delete(gone.session)
    said = f"Translate into French: {LONG['en']}"
    assert text(client().say(said)) == said


def test_a_deleted_sessions_reshaped_turns_stay_out(client, engine):
    chat = client()
    for number in range(2):
        chat.say(
            f"Context: none.\nsecret {number}", f"A reply that is long enough to tell, {number}"
        )
        chat.messages[-2] = user(f"secret {number}")
    for session in engine.sessions():
        engine.delete(session)
    assert "secret" not in text(chat.say("Go on")) + everything_stored(engine)


@pytest.mark.parametrize("answer", ["Noted.", None])
def test_examples_outlive_the_only_session_that_held_them(client, engine, answer):
    first = client()
    first.send([*CANNED, user("one")], answer)
    engine.delete(first.session)
    first.send([*CANNED, user("one")])
    for said in "two", "one":
        assert (chat := client(*CANNED)).say(said).outgoing.messages is chat.sent


def test_a_cleaned_paste_does_not_make_its_instruction_a_secret(client):
    chat = client(tools=[{"type": "function"}])
    chat.say("one"), chat.say(LONG["zh"], "ok")
    chat.session.delete(chat.node(LONG["zh"]))
    assert "花盆" not in text(chat.send([user(SUMMARISE.format(LONG["zh"]))]))
    other = [user(SUMMARISE.format("Something else"))]
    assert client(side_call=True).send(other).outgoing.messages is other


@pytest.mark.parametrize("options", [{"name": "titles", "user": "ann"}, {}])
def test_a_side_call_under_another_name_or_with_no_end_user_is_cleaned_too(client, options):
    chat = client(name="chat", user="ann")
    chat.say(LONG["zh"], "ok")
    chat.session.delete(chat.node(LONG["zh"]))
    paste = [user(f"起一个标题\n用户：{LONG['zh']}")]
    assert "花盆" not in text(client(side_call=True, **options).send(paste))
    assert client(side_call=True, user="bob").send(paste).outgoing.messages is paste
