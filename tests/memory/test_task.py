import pytest

from moorline.graph.node import Shift
from moorline.text.tokens import o200k

TRIP = "Help me plan a two-week trip to Japan"
HAN_TRIP = "帮我规划一次日本旅行"


@pytest.mark.parametrize(
    ("opening", "task"),
    [
        (f"Hi there! {TRIP}.", TRIP),
        (f"My name is Ann. {TRIP}, my budget is $3000.", TRIP),
        ("Write a cover letter for a nursing job.", "Write a cover letter for a nursing job"),
        ("How do I move Postgres to a new host?", "How do I move Postgres to a new host?"),
        (
            "My router keeps rebooting. Can you fix it?",
            "My router keeps rebooting. Can you fix it?",
        ),
        (f"你好，{HAN_TRIP}。", HAN_TRIP),
        ("我想换个便宜点的手机套餐", "我想换个便宜点的手机套餐"),
    ],
)
def test_the_opening_request_is_the_task(chat, opening, task):
    for greeting in ("Hello! How are you?", "你好，在吗？", "Can you help me?"):
        chat.say(greeting)
    assert chat.task is None
    asked = chat.say(opening)
    assert (chat.task, chat.memory.task.sources) == (task, (asked,))


@pytest.mark.parametrize("text", ["What is the capital of Peru?", "I live in Oslo.", "早上好呀"])
def test_trivia_and_small_talk_are_no_task(chat, text):
    chat.say(text)
    assert chat.task is None


@pytest.mark.parametrize("more", [" with temples, gardens, trains", "，明天看寺庙和庭园"])
def test_an_inferred_task_is_at_most_200_tokens(chat, more):
    chat.say(TRIP + more * 60)
    assert chat.task.startswith(TRIP)
    assert o200k(chat.task) <= 200


@pytest.mark.parametrize(
    "aside",
    [
        "By the way, help me write a birthday note for my aunt.",
        "Never mind, tell me more about the trip.",
        "Don't forget the rail pass.",
        "Use trains instead of buses.",
        "I finished my lunch.",
        "The first part of the trip is done.",
        "Are we done?",
        "Thanks!",
        "对了，帮我写一段生日祝福。",
        "作业写完了。",
        "算了，坐火车吧。",
    ],
)
def test_the_task_outlasts_digressions(chat, aside):
    chat.say(TRIP)
    chat.say(aside)
    chat.digress(35)
    assert chat.task == TRIP


@pytest.mark.parametrize(
    ("first", "change", "task"),
    [
        (TRIP, "Forget the trip. Help me write my CV.", "Help me write my CV"),
        (TRIP, "New task: draft a lease for my flat.", "New task: draft a lease for my flat"),
        (TRIP, "Change of plan, I need to prepare a talk.", "I need to prepare a talk"),
        (TRIP, "The trip is done. Now write a packing poem.", "write a packing poem"),
        (HAN_TRIP, "算了，不去了，帮我写一份简历。", "帮我写一份简历"),
        (HAN_TRIP, "换个任务：帮我整理报销单", "换个任务：帮我整理报销单"),
    ],
)
def test_a_plain_change_replaces_the_task(chat, first, change, task):
    chat.say(first)
    chat.say(change)
    assert chat.task == task


@pytest.mark.parametrize(
    ("first", "closing"),
    [
        (TRIP, "Great, we're done."),
        (TRIP, "That's all for now, thanks."),
        (TRIP, "The Japan trip was cancelled."),
        (HAN_TRIP, "搞定了，谢谢！"),
        (HAN_TRIP, "日本不去了。"),
    ],
)
def test_a_finished_task_makes_way_for_the_next_request(chat, first, closing):
    chat.say(first)
    chat.say(closing)
    assert chat.task is None
    chat.say("Recommend a novel about whales.")
    assert chat.task == "Recommend a novel about whales"


def test_an_inferred_task_lapses_only_when_its_subject_is_long_gone(chat):
    chat.say(TRIP)
    chat.digress(40)
    chat.say("Is Japan rainy in June?")
    chat.digress(40)
    assert chat.task == TRIP
    chat.digress(15)
    assert chat.task is None


def test_it_lapses_sooner_after_days_on_other_subjects(chat):
    chat.say(TRIP, at="2025-01-01", reply=None)
    chat.digress(10)
    assert chat.task is None


def test_a_topic_that_the_user_opens_starts_a_new_task(chat):
    chat.say(TRIP)
    (asked,) = chat.extend([{"role": "user", "content": "Recommend a novel about whales."}])
    chat.mark(asked, shift=Shift(asked.id, chosen=True))
    chat.work()
    assert chat.task == "Recommend a novel about whales"


def test_the_callers_task_wins_and_never_lapses(chat):
    chat.extend([{"role": "user", "content": f"New task: {TRIP}"}])
    chat.memory.set_task("Renew the lease")
    chat.digress(60)
    assert chat.task == "Renew the lease"
    chat.memory.set_task(None)
    assert chat.task is None


def test_each_fork_has_its_own_task(chat):
    trunk = chat.say(TRIP, reply=None)
    left = chat.say("Forget the trip. Help me write my CV.", parent=trunk.id)
    chat.say("What about Kyoto?", parent=trunk.id)
    assert (chat.task, chat.memory.task_at(left.id).text) == (TRIP, "Help me write my CV")
    chat.memory.set_task("Renew the lease")
    assert chat.task == chat.memory.task_at(left.id).text == "Renew the lease"


def test_editing_an_old_request_does_not_bring_its_task_back(chat):
    first = chat.say(TRIP)
    chat.edit(first, "Help me plan a trip to Peru")
    assert chat.task == "Help me plan a trip to Peru"
    chat.say("Forget the trip. Help me write my CV.")
    chat.edit(first, "Help me plan a trip to Chile")
    tasks = [task.text for task in chat.memory.find("task")]
    assert tasks == ["Help me write my CV"]
