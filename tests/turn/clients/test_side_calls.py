import json

import pytest

from moorline.wire import text_of
from tests.prompts import small_talk, text
from tests.turn.clients.client import Client, assistant, user
from tests.turn.clients.test_steering import ACTIONS


def is_aside(engine, messages):
    return Client(engine).send(messages).session is None


def system(text):
    return {"role": "system", "content": text}


@pytest.mark.parametrize(
    "messages",
    [
        [user("### Task:\nName the themes.\n<chat_history>\nUSER: hi\n</chat_history>")],
        [user("Provide a short, 5-word title for the conversation below.\n\nUser: hi")],
        [user("Given the following... please reply with a title for the chat, 3 words.\nhi")],
        [system("Generate a very short chat title from the user's message."), user("hi")],
        [system("Summarize the conversation into a title of 10 characters."), user("[hi]")],
        [system("请把用户的会话总结为十个字以内的标题"), user("你好")],
        [system('Available Tools: [{"name": "clock"}]\nChoose one.'), user("Query: time?")],
        [*small_talk(2), user("Suggest 3 follow-up questions based on this conversation.")],
        [*small_talk(2), user("Generate search queries from the chat history.")],
        [*small_talk(2), system("根据以上对话生成三个标签")],
    ],
)
def test_a_clients_chores_are_recognised(engine, messages):
    assert is_aside(engine, messages)


@pytest.mark.parametrize(
    "messages",
    [
        [user("Suggest a title for my novel about the sea.")],
        [user("Write HTML tags for a chat widget.")],
        [user("Give me a good title for a training session on fire safety.")],
        [user("帮我的论文起一个标题")],
        [user("### Task:\nAnswer from the context.\n<context>x</context>\nWhat is x?")],
        [*small_talk(2), user("Give me the title of the book from this conversation.")],
        [system("Suggest follow-up questions to keep the chat going."), *small_talk(1), user("a")],
    ],
)
def test_real_turns_that_sound_alike_are_not(engine, messages):
    assert not is_aside(engine, messages)


def test_a_side_call_passes_through_unrecorded(client, engine):
    messages = [user("Generate a title for this chat: hi")]
    assert client(name="chat").send(messages).outgoing.messages is messages
    assert engine.sessions() == []


def test_a_client_that_sends_only_new_turns_loses_none_to_a_guess(client):
    chat = client(name="chat", keeps=1, only_new=True)
    chat.say("We are planning a trip to Lisbon.")
    assert "Lisbon" in text(chat.say("Suggest a title for this conversation."))
    assert len(chat.stored) == 4


PASTES = {
    "labels": "### Task:\nName it.\n<chat_history>\nUSER: one\nASSISTANT: {}\n</chat_history>\nGo.",
    "before a reply": "Name it.\nUser: {}\nAI: one",
    "before an instruction": "**User:** one\n**Assistant:** {}\n\nNow name it.\nBe brief.",
    "after an instruction": "Name this one.\nBe brief.\n\n{}",
    "after a colon": "Name this one: {}",
    "fenced": 'History:\nUSER: """{}"""\nQuery: one',
    "tags": "<user>{}</user><assistant>one</assistant>",
    "Chinese": "起一个标题\n用户：{}\n助手：one",
}


@pytest.mark.parametrize("name", ["", "chat"])
@pytest.mark.parametrize("action", ACTIONS)
@pytest.mark.parametrize("secret", ["暗号是青鸟", 'The "secret" is this:\n\nUser: a\\b\nNo more.'])
def test_a_pasted_chat_leaves_out_what_was_changed_in_moorline(client, name, action, secret):
    chat = client(name=name)
    chat.say("one", secret), chat.say(secret, "two")
    for node in chat.session.nodes()[1:3]:
        ACTIONS[action](chat.session, node.id)
    chores = client(name=name, side_call=True)
    for paste in PASTES.values():
        assert chores.send([user(paste.format(secret))]).outgoing.messages == [
            user(paste.format("[deleted]"))
        ]
    for ascii_only in True, False:
        pasted = json.dumps([user("one"), assistant(secret)], ensure_ascii=ascii_only)
        sent = chores.send(
            [system(pasted), user([{"type": "text", "text": pasted}])]
        ).outgoing.messages
        for cleaned in map(text_of, sent):
            assert json.loads(cleaned) == [user("one"), assistant("[deleted]")]


@pytest.mark.parametrize("db", ["sqlite", "postgresql"], indirect=True)
def test_a_paste_is_not_touched_by_changes_to_other_chats_or_to_a_title(client):
    chat = client(name="chat")
    chat.say("one"), chat.say("two")
    chat.session.delete(chat.node("one"))
    chat.session.edit(chat.node("two"), title="A topic")
    paste = [user("User: one\nUser: two")]
    assert text(client(side_call=True).send(paste)) == "User: [deleted]\nUser: two"
    for other in "name", "user", "credential", "owner":
        assert client(side_call=True, **{other: "other"}).send(paste).outgoing.messages is paste
