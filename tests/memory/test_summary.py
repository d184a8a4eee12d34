import json

import pytest

from moorline.memory.summary import SECTION_SIZES
from moorline.memory.update import summary_pending

POLICY = "According to our refund policy, card refunds take five working days."


def test_the_summary_has_four_sections_whose_entries_cite_and_quote(chat):
    chat.say("My name is Ann. I grew up in Leeds.")
    chat.say("I paid $120 for the blender.", reply=POLICY)
    chat.say("When will my refund arrive?", reply="I'll check with billing and let you know.")
    chat.work(idle=True)
    summary = json.loads(json.dumps(chat.memory.summary()))
    assert {name: [entry["text"] for entry in entries] for name, entries in summary.items()} == {
        "profile": ["My name is Ann", "I grew up in Leeds"],
        "confirmed_facts": ["I paid $120 for the blender"],
        "open_questions": ["When will my refund arrive?"],
        "policies": [POLICY],
    }
    for entry in (entry for entries in summary.values() for entry in entries):
        assert entry["quote"] in chat.replica.graph[entry["sources"][0]].content
    assert [found.text for found in chat.memory.find("blender")] == ["I paid $120 for the blender"]
    assert [found.text for found in chat.memory.find("policies")] == [POLICY]


def test_it_is_written_in_chinese_too(chat):
    chat.say("我上个套餐多扣了45元。", reply="已为您提交退费申请。根据公司规定，退费需要审核。")
    chat.say("退费什么时候到账？", reply="我核实后回复您。")
    chat.work(idle=True)
    assert chat.section("confirmed_facts") == ["我上个套餐多扣了45元", "已为您提交退费申请。"]
    assert chat.section("policies") == ["根据公司规定，退费需要审核。"]
    assert chat.section("open_questions") == ["退费什么时候到账？"]


def test_it_waits_for_enough_messages_or_for_idleness(chat):
    chat.say("I paid $120 for the blender.")
    assert summary_pending(chat.replica)
    assert chat.section("confirmed_facts") == []
    chat.digress(9)
    assert not summary_pending(chat.replica)
    assert chat.section("confirmed_facts") == ["I paid $120 for the blender"]


@pytest.mark.parametrize(
    "answer", [("Any news?", "Your refund will arrive on 4 May."), ("The refund arrived.", "Good.")]
)
def test_a_later_round_closes_an_open_question(chat, answer):
    chat.say("When will my refund arrive?", reply="I'll check with billing and let you know.")
    chat.digress(10)
    assert chat.section("open_questions") == ["When will my refund arrive?"]
    chat.say(*answer)
    chat.work(idle=True)
    assert chat.section("open_questions") == []


def test_a_question_with_no_reply_is_open_until_it_gets_one(chat):
    chat.say("When will my refund arrive?", reply=None)
    chat.work(idle=True)
    assert chat.section("open_questions") == ["When will my refund arrive?"]
    chat.extend([{"role": "assistant", "content": "On 4 May."}])
    chat.work(idle=True)
    assert chat.section("open_questions") == []


def test_it_stays_bounded_and_keeps_the_newest(chat):
    for number in range(30):
        chat.say(f"I paid invoice {number}.")
        chat.work(idle=True)
    entries = [m for m in chat.memory.find("confirmed_fact") if m.type == "summary"]
    assert len(entries) == SECTION_SIZES["confirmed_fact"]
    assert entries[-1].text == "I paid invoice 29"


def test_a_deleted_fact_does_not_live_on_in_the_summary(chat):
    secret = chat.say("I live in Leeds. I paid $120 for the blender.")
    chat.digress(25)
    chat.delete(secret)
    chat.work(idle=True)
    left = str([chat.memory.summary(), chat.replica.graph.nodes, chat.replica.info])
    assert "Leeds" not in left
    assert "blender" not in left


def test_it_follows_edits_changes_and_forks(chat):
    trunk = chat.say("I live in Leeds. I paid $120 for the blender.", reply=None)
    left = chat.say("I moved to York. I ordered 3 chairs.", parent=trunk.id)
    chat.say("Hello again", parent=trunk.id)
    chat.work(idle=True)
    chat.edit(trunk, "I live in Leeds. I paid $99 for the blender.")
    assert chat.section("confirmed_facts") == ["I paid $99 for the blender"]
    assert chat.section("profile", focus=left.id) == ["I moved to York"]
    assert "I ordered 3 chairs" in chat.section("confirmed_facts", focus=left.id)
