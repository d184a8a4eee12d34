import time

import numpy as np
import pytest

from moorline import InvalidInputError, Policy
from tests.prompts import small_talk, text


def letters(texts):
    return [[text.count(letter) + 0.1 for letter in "aeiou"] for text in texts]


def test_meaning_finds_a_turn_that_shares_no_word(open_engine, embedder):
    engine = open_engine(embedder=embedder)
    chat = engine.session("chat")
    chat.extend(small_talk(10))
    chat.add("assistant", "你的护照下个月就要过期了。")
    chat.extend(small_talk(30, 10))
    engine.wait()
    assert "护照" in text(chat.context("When does my passport expire?", budget=400))


def test_each_text_is_embedded_once_and_another_embedder_starts_afresh(open_engine):
    seen = []

    def counting(texts):
        seen.extend(texts)
        return letters(texts)

    message = small_talk(1)[0]["content"]
    for _ in range(2):
        engine = open_engine(embedder=counting)
        chat = engine.session("chat")
        if not chat.nodes():
            chat.extend(small_talk(30))
        engine.wait()
        chat.context("What of the oven?", budget=200)
    assert seen.count(message) == 1

    wider = open_engine(embedder=lambda texts: np.tile(letters(texts), 2))
    chat = wider.session("chat")
    assert chat.context("What of the oven?", budget=200).messages
    wider.wait()
    with chat.replica.read() as replica:
        assert replica.index().dimensions == 10 and not list(replica.awaiting_vectors())


def test_a_failing_embedder_leaves_words_and_says_so(open_engine):
    def broken(texts):
        raise OSError("out of order")

    engine = open_engine(embedder=broken)
    chat = engine.session("chat")
    chat.extend([{"role": "assistant", "content": "The locker is number 512."}, *small_talk(30)])
    engine.wait()
    context = chat.context("Which locker?", budget=300)
    assert "512" in text(context) and "OSError" in context.trace.notes[0]


def test_work_left_by_one_process_is_done_by_the_next(open_engine):
    open_engine().session("chat").add("user", "I am allergic to peanuts.")
    chat, deadline = open_engine(background=True).session("chat"), time.monotonic() + 60
    while not chat.memory.facts() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert "peanuts" in chat.memory.facts()[0].text


def test_sessions_past_the_memory_cap_are_dropped_and_read_again(open_engine, monkeypatch):
    monkeypatch.setattr("moorline.store.replicas._SECONDS_BETWEEN_TRIMS", -1)
    engine = open_engine(cache_mb=1)
    chats = [engine.session(f"chat {number}") for number in range(8)]
    for chat in chats:
        chat.extend(small_talk(100))
    assert engine.runtime.replicas.nbytes < 1.5 * 2**20
    assert all(len(chat.nodes()) == 200 for chat in chats)


def test_settings_come_from_arguments_then_variables_then_the_file(
    open_engine, tmp_path, monkeypatch
):
    file = tmp_path / "settings.toml"
    lines = ["budget = 1", "window = 9000", "reserve = 3", "[policy]", "top_k = 5"]
    file.write_text("\r\n".join([*lines, "layers = {summary = false}"]), encoding="utf-8-sig")
    monkeypatch.setenv("MOORLINE_CONFIG", str(file))
    monkeypatch.setenv("MOORLINE_BUDGET", "2")
    monkeypatch.setenv("MOORLINE_RESERVE", "2")
    engine = open_engine(budget=3)
    assert (engine.settings.budget, engine.settings.reserve, engine.settings.window) == (3, 2, 9000)
    assert engine.runtime.policy == Policy(top_k=5).without("summary")
    with pytest.raises(InvalidInputError, match="'bugdet' is wrong: there is no such setting"):
        open_engine(bugdet=3)


def test_a_question_embedded_ahead_gives_the_same_prompt(open_engine, embedder):
    engine = open_engine(embedder=embedder)
    chat = engine.session("chat")
    chat.add("assistant", "你的护照下个月就要过期了。")
    chat.extend(small_talk(30))
    engine.wait()
    question = "When does my passport expire?"
    first = open_engine(embedder=embedder).session("chat").context(question, budget=400)
    chat.context("Any news of the weather?", budget=400)
    assert chat.replica.needed_vector
    assert chat.context(question, budget=400).messages == first.messages
    assert "护照" in text(first)


def test_the_memory_model_rewrites_a_follow_up_once_until_something_is_deleted(
    open_engine, upstream
):
    chat = open_engine(upstream=upstream.url, memory_model="mock").session("chat")
    chat.extend(small_talk(30))
    chat.add("user", "I want a refund for the blue kettle.")
    answer = chat.add("assistant", "The refund of the kettle is on its way to Lisbon.")
    upstream.script('{"question": "When will the kettle refund arrive in Lisbon?"}')
    for budget in 300, 310:
        assert "refund arrive" in chat.context("When will it arrive?", budget=budget).trace.rewrite
    assert len(upstream.requests) == 1
    chat.delete(answer.id)
    assert "Lisbon" not in chat.context("When will it arrive?", budget=300).trace.rewrite


def test_asking_again_before_the_background_work_recalls_the_same(open_engine, embedder):
    chat = open_engine(embedder=embedder).session("chat")
    chat.extend(small_talk(60))
    first, again = (chat.context("How hot is the oven?", budget=budget) for budget in (200, 201))
    assert "sourdough" in text(first) and "sourdough" in text(again)
