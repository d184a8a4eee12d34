from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moorline.drift import LOOKBACK, judge, profile
from moorline.embed.embedder import unit
from tests.drift import chats
from tests.drift.turns import BREAD, PLANS, PYTHON, REFUND, embedded, plain, talk


@pytest.mark.parametrize(
    ("history", "text"),
    [
        (PLANS, "继续"),
        (PLANS, "好的"),
        (PLANS, "先不办了"),
        (PLANS, "有更便宜的吗"),
        (PLANS, "我只要省内的套餐"),
        (PLANS, "对了，这个套餐能退吗"),
        (PYTHON, "ok"),
        (PYTHON, "👍"),
        (PYTHON, ""),
        (PYTHON, "what about in reverse?"),
        (PYTHON, "Can you suggest something else?"),
        (PYTHON, "That's unrelated"),
        (PYTHON, "TypeError: '<' not supported between instances of 'str' and 'int'"),
        (("Book me a flight", "Sure, where would you like to go?"), "Reykjavik"),
        (("帮我订个餐厅", "请问几位，想吃什么菜？"), "火锅吧"),
    ],
)
def test_reactions_follow_ups_and_answers_stay(turn, history, text):
    assert judge(turn(text), talk(turn, history)).verdict == "stay"


@pytest.mark.parametrize(
    ("history", "text", "label"),
    [
        (PLANS, "对了，明天天气怎么样", "明天天气"),
        (PLANS[:1], "对了，明天天气怎么样", "明天天气"),
        (PLANS, "换个话题", None),
        (PYTHON, "By the way, what's the weather tomorrow?", "weather tomorrow"),
        (BREAD, "What is the capital of France?", "capital France"),
    ],
)
def test_another_subject_is_a_new_topic(turn, history, text, label):
    drift = judge(turn(text), talk(turn, history))
    assert (drift.verdict, drift.label, drift.topic) == ("new", label, None)


@pytest.mark.parametrize(
    "history",
    [(), ("hi", "Hello! How can I help you today?"), ("你好", "你好！有什么可以帮你的吗？")],
)
def test_the_first_subject_is_not_a_shift(turn, history):
    assert not judge(turn("How do I bake bread?"), talk(turn, history)).shifted


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("回到刚才的手机套餐，能加副卡吗", "plans"),
        ("之前那个耳机的退款，几天能退回来", "refund"),
        ("Back to the sourdough, how long should I bake it?", "bread"),
        ("Who painted the Mona Lisa?", None),
    ],
)
def test_a_return_names_its_topic(turn, text, topic):
    topics = {"plans": PLANS, "refund": REFUND, "bread": BREAD}
    earlier = {id: profile(id, talk(turn, texts)) for id, texts in topics.items()}
    recent = talk(turn, PYTHON)
    drift = judge(turn(text), recent, list(earlier.values()))
    assert (drift.verdict, drift.topic) == ("back" if topic else "new", topic)
    assert not topic or drift.label == earlier[topic].label
    assert drift.score == judge(turn(text), recent).score


def test_a_return_is_found_among_hundreds_of_topics_before_it_has_a_vector():
    others = [profile(str(n), talk(embedded, PLANS if n % 2 else REFUND)) for n in range(500)]
    earlier = [profile("bread", talk(plain, BREAD)), *others]
    message = embedded("Back to the sourdough, how long should I bake it?")
    assert judge(message, talk(embedded, PYTHON), earlier).topic == "bread"


def in_a_narrow_cone(text, role="user"):
    """As from an embedder of another size that gives even unrelated texts a cosine near 0.8."""
    turn = embedded(text, role)
    return replace(turn, vector=unit(np.append(turn.vector, np.float32(2))))


@pytest.mark.parametrize(("turn", "mistakes"), [(embedded, 4), (in_a_narrow_cone, 5), (plain, 7)])
def test_conversations_that_were_never_fitted_on(turn, mistakes):
    probes = list(chats.unseen())
    wrong = [
        p.text for p in probes if judge(turn(p.text), talk(turn, p.history)).shifted != p.shift
    ]
    assert len(probes) == 63
    assert len(wrong) <= mistakes, wrong


@pytest.mark.parametrize("missing", [{3}, {2}, {2, 3}, {0, 1}])
def test_turns_without_a_vector_yet(missing):
    recent = talk(embedded, BREAD + PLANS)
    recent = [replace(t, vector=None) if at in missing else t for at, t in enumerate(recent)]
    assert judge(embedded("对了，明天天气怎么样"), recent).shifted
    assert not judge(embedded("这个套餐流量用不完怎么办"), recent).shifted


def test_tool_traffic_and_old_turns_do_not_count():
    message, recent = plain("What is the capital of France?"), talk(plain, PYTHON)
    tools = [plain("", "assistant"), plain('{"capital": "France"}', "tool")]
    assert judge(message, [recent[0], *tools, recent[1]]) == judge(message, recent)
    assert judge(message, [message, *recent * LOOKBACK]) == judge(message, recent * LOOKBACK)


def test_the_threshold_decides():
    message, recent = plain("What is the capital of France?"), talk(plain, BREAD)
    score = judge(message, recent).score
    assert judge(message, recent, threshold=score).shifted
    assert not judge(message, recent, threshold=score + 1e-6).shifted
    assert not judge(plain("ok"), recent, threshold=0).shifted


def test_only_the_edges_of_a_huge_message_are_read():
    def pasted(middle):
        return plain(f"Check this log\n{'disk full ' * 200}{middle}{' disk full' * 200}")

    recent = talk(plain, PYTHON)
    assert judge(pasted("sort a Python list " * 50_000), recent) == judge(pasted(""), recent)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.text(st.characters(), max_size=40), min_size=1, max_size=4))
def test_any_text_gets_a_verdict(texts):
    message, *recent = map(plain, texts)
    drift = judge(message, recent, [profile("earlier", recent)])
    assert 0 <= drift.score <= 1
    assert drift.reason
