import random

import pytest

from moorline import Engine

CITIES = ["Paris", "Rome", "Oslo", "Lima"]


@pytest.mark.parametrize("seed", range(12))
def test_every_branch_holds_the_last_value_said_on_it(chat, seed):
    """Through forks, repeats, edits and deletions, read at once or as a backlog."""
    rng = random.Random(seed)
    said = []
    for _ in range(25):
        text = rng.choice([f"I live in {rng.choice(CITIES)}."] * 3 + ["Nice weather."])
        alive = [node for node in said if not chat.replica.graph[node.id].deleted]
        move = rng.choice(["say"] * 5 + ["fork", "edit", "delete"]) if alive else "say"
        if move in ("say", "fork"):
            parent = rng.choice(said).id if move == "fork" else ...
            said += chat.extend([{"role": "user", "content": text}], parent)
        elif move == "edit":
            chat.edit(chat.replica.graph[rng.choice(alive).id], text)
        else:
            chat.delete(rng.choice(alive))
        if rng.random() < 0.5:
            chat.work()
    chat.work(idle=True)
    for focus in said:
        homes = [n.content[:-1] for n in chat.replica.graph.path(focus.id) if "live" in n.content]
        assert chat.facts(focus=focus.id) == homes[-1:]


def test_memories_reach_the_prompt_after_their_turns_have_left_it(tmp_path):
    with Engine(tmp_path / "chat.db", embedder="none") as engine:
        chat = engine.session("trip")
        for text in ("帮我规划一次日本旅行。我对花生过敏。预算是两万元。", "预算改成三万元。"):
            chat.extend([{"role": "user", "content": text}, {"role": "assistant", "content": "好"}])
        for number in range(30):
            chat.add("user", f"木星的第{number}颗卫星有多大？")
            chat.add("assistant", "那颗卫星不大，直径只有几公里。" * 5)
        engine.wait()
        prompt = str(chat.context("晚饭吃什么？", budget=800).messages)
    assert all(words in prompt for words in ("日本旅行", "花生过敏", "三万元"))
    assert "两万元" not in prompt


def test_no_memory_puts_a_sealed_value_in_the_clear(tmp_path):
    with Engine(tmp_path / "chat.db", embedder="none") as engine:
        chat = engine.session("secrets")
        chat.add("user", "Help me fix my login. My password is hunter22xyz")
        chat.add("user", "I paid invoice 7 with token: qwertyuiop12345")
        chat.add("user", "我的手机号是13812345678")
        engine.wait()
        assert [fact.key for fact in chat.memory.facts()] == ["password", "手机号"]
        assert len(chat.memory.summary()["confirmed_facts"]) == 1
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("chat.db*"))
    assert not any(value in stored for value in (b"hunter22", b"qwertyuiop", b"13812345678"))
