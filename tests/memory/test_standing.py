import pytest

from moorline.embed.embedder import FunctionEmbedder
from moorline.embed.minilm import LocalEmbedder
from moorline.errors import ModelError
from moorline.memory.classifier import categories


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("My budget is at most 200 dollars.", ["My budget is at most 200 dollars"]),
        ("The lease forbids drilling, how do I hang a mirror?", ["The lease forbids drilling"]),
        ("My physio told me to avoid lunges.", ["My physio told me to avoid lunges"]),
        ("医生说我胃不好，凉的什么都不能吃。晚饭吃啥？", ["我胃不好", "凉的什么都不能吃"]),
        ("我们楼没有电梯，帮我挑个沙发。", ["我们楼没有电梯"]),
    ],
)
def test_a_standing_statement_needs_no_rule(chat, text, facts):
    chat.say(text)
    assert chat.facts() == facts


@pytest.mark.parametrize(
    "text",
    [
        "We're on Python 3.8 and we're not allowed to upgrade",
        "Our servers run Python 3.8. We're not allowed to upgrade",
        "Peanuts put me in hospital once, so never suggest anything that has them",
        "我们线上是 Python 3.8，不允许升级",
    ],
)
def test_a_fact_keeps_the_words_that_it_leans_on(chat, text):
    chat.say(text)
    assert chat.facts() == [text]


@pytest.mark.parametrize(
    "text",
    [
        "I had a great curry last night.",
        "My friend said I can't eat dairy.",
        "My doctor said that if I drink, I could faint.",
        "Does the lease forbid drilling?",
        "Translate into German: The lease forbids drilling.",
        "```\nThe lease forbids drilling.\n```",
        "I used to be unable to climb stairs.",
        "听说那边的房东不让养狗。",
        "今天不能吃辣。",
    ],
)
def test_what_is_passing_or_not_the_users_own_is_left(chat, text):
    chat.say(text)
    assert chat.facts() == []


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("My budget is $3,000", "We can stretch to 4,500 now"),
        ("The venue holds 80 people max", "Turns out the venue holds 120"),
        ("The thesis has to be in by 9 May", "The thesis deadline got extended to 30 May"),
        ("We're stuck on Node 14", "We finally upgraded to Node 20"),
        ("We're on Python 3.8 and we're not allowed to upgrade", "We've upgraded to Python 3.12"),
        ("We decided to use MySQL", "We've dropped MySQL in favour of Postgres"),
        ("The lease forbids pets", "The lease doesn't forbid pets any more"),
        ("场地最多坐八十人", "场地现在能坐一百二十人了"),
        ("我在腾讯工作", "我换工作了，现在在美团"),
    ],
)
def test_a_change_supersedes_however_it_is_worded(chat, earlier, later):
    chat.say(earlier)
    chat.say(later)
    assert chat.facts(history=True) == [earlier, later]
    assert chat.facts() == [later]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("The venue holds 80 people max", "The van now holds 6 people max"),
        ("The hotel budget is $200", "The food budget went up to $80"),
        ("We're stuck on Node 14", "We also run Node 20 now"),
        ("The lease forbids pets", "The lease forbids drilling"),
        ("My son can't eat more than 2 eggs", "My son is now 6"),
        ("I live in Leeds", "I moved house in 2005"),
        ("我每天只有半小时锻炼", "我女儿现在三岁了"),
    ],
)
def test_a_fact_about_something_else_supersedes_nothing(chat, earlier, later):
    chat.say(earlier)
    chat.say(later)
    assert earlier in chat.facts()


def test_saying_it_again_adds_nothing_and_a_rejection_holds(chat):
    for _ in range(2):
        chat.say("The lease forbids drilling.")
    (fact,) = chat.memory.facts(history=True)
    chat.memory.reject(fact.id)
    chat.say("The lease forbids drilling!")
    assert chat.facts() == []


@pytest.mark.parametrize(
    "text",
    [
        "这几天我有不少杂七杂八的事想问你。",
        "我想问你几个问题",
        "I want to ask you a few odd things.",
    ],
)
def test_announcing_questions_sets_no_task(chat, text):
    chat.say(text)
    assert chat.task is None


def test_a_one_off_order_is_a_task_and_no_fact(chat):
    chat.say("Write a cover letter, keep it under 200 words.")
    assert (chat.task, chat.facts()) == ("Write a cover letter, keep it under 200 words", [])


def test_words_alone_decide_when_the_embedder_fails():
    def fail(texts):
        raise ModelError("down")

    texts = ["The lease forbids drilling", "Thanks, that helps"]
    embedder = FunctionEmbedder(fail, LocalEmbedder.name)
    assert categories(texts, embedder) == {texts[0]: "constraint"}


def test_the_default_embedder_judges_beside_the_words(chat, embedder):
    chat.embedder = embedder
    chat.say("I had a great curry last night. Mustard makes my throat swell shut.")
    assert chat.facts() == ["Mustard makes my throat swell shut"]
