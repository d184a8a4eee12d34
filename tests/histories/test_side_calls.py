import pytest

from moorline.histories.history import Chat, History
from moorline.histories.side_calls import is_side_call
from moorline.store.vault import Vault
from tests.histories.client import user
from tests.prompts import small_talk


def is_aside(messages):
    return is_side_call(Chat(messages=messages), History(messages, Vault(None)))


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
def test_a_clients_chores_are_recognised(messages):
    assert is_aside(messages)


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
def test_real_turns_that_sound_alike_are_not(messages):
    assert not is_aside(messages)


def test_a_side_call_passes_through_unrecorded(client, engine):
    messages = [user("Generate a title for this chat: hi")]
    assert client(name="chat").send(messages).messages is messages
    assert engine.sessions() == []
