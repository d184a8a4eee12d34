import pytest

from moorline.drift import resolve
from tests.drift import chats
from tests.drift.turns import BREAD, EXPENSES, PLANS, PYTHON, REFUND, plain, talk

NOLAN = ("Who directed Inception?", "Christopher Nolan directed it in 2010.")


@pytest.mark.parametrize(
    ("history", "text", "word"),
    [
        (REFUND, "那笔钱什么时候到账", "退款"),
        ((*REFUND, "运费谁出", "由商家承担。"), "那笔钱什么时候到账", "退款"),
        (PLANS, "帮我推荐一个", "套餐"),
        (EXPENSES, "split that by department", "expenses"),
        (EXPENSES, "and for Q4?", "expenses"),
        (NOLAN, "How old is he?", "Nolan"),
    ],
)
def test_a_follow_up_gets_its_subject(turn, history, text, word):
    assert word in resolve(turn(text), talk(turn, history))


@pytest.mark.parametrize(
    "text",
    [
        "When did she go to the museum she mentioned in May?",
        "When did John get his degree?",
        "What did I say about that hotel?",
        "What is my name?",
        "How much did I spend on coffee this month?",
        "How do I cook rice so it doesn't stick?",
        "What is stoicism?",
        "我上次说的那家酒店叫什么来着",
        "对了，明天天气怎么样",
        "thanks!",
    ],
)
@pytest.mark.parametrize("history", [EXPENSES, REFUND, NOLAN])
def test_a_message_that_stands_alone_gets_no_hint(turn, history, text):
    assert resolve(turn(text), talk(turn, history)) == ""


@pytest.mark.parametrize("language", ["en", "zh"])
def test_few_free_standing_questions_get_a_hint(language):
    questions, recent = chats.load(language).questions, talk(plain, EXPENSES + REFUND)
    hinted = [text for text in questions if resolve(plain(text), recent)]
    assert len(hinted) <= 0.05 * len(questions), hinted


def test_the_topic_before_stays_out_of_the_hint(turn):
    history = (*BREAD, "Unrelated question: how do I sort a list in Python?", PYTHON[1])
    hint = resolve(turn("give me an example"), talk(turn, history))
    assert "Python" in hint
    assert "dough" not in hint


def test_a_subject_named_several_exchanges_ago(turn):
    probe = next(probe for probe in chats.unseen() if probe.text == "那笔钱什么时候到账")
    assert "退货" in resolve(turn(probe.text), talk(turn, probe.history))


def test_open_questions_add_to_the_hint():
    recent = talk(plain, ("稍等", "好的。"))
    assert "押金" in resolve(plain("那笔钱什么时候到账"), recent, ["租房押金何时退还？"])


def test_nothing_to_lean_on():
    assert resolve(plain("split that by department"), []) == ""
