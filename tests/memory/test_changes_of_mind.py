from pathlib import Path

import pytest

from moorline.memory.figures import figures_in


@pytest.mark.parametrize(
    ("old", "new", "fact"),
    [
        ("My budget is 3000 euros.", "actually let's make it 5000", "My budget is 5000 euros"),
        ("The venue holds 80 people max.", "Make that 100.", "The venue holds 100 people max"),
        ("The deadline is March 3.", "oops, the 10th", "The deadline is March 10th"),
        ("I'm 34 years old.", "Oops, 35.", "I'm 35 years old"),
        ("会议定在周三。", "算了，还是改成周五吧", "会议定在周五（2025-03-03所说）"),
        ("截止日期是3月5日。", "还是12号吧", "截止日期是3月12号"),
        ("面试定在下午三点。", "不对，是四点", "面试定在下午四点"),
        ("预算一万。", "行，那就一万二", "预算一万二"),
        ("We'll use Django.", "On second thought, Flask.", "On second thought, Flask"),
        ("我们决定去成都。", "不去成都了，去重庆", "不去成都了，去重庆"),
        ("我们决定去成都。", "算了，还是去西安吧", "算了，还是去西安吧"),
        ("My budget is $900.", "Forget the budget.", "Forget the budget"),
    ],
)
def test_a_loose_change_of_mind_leaves_one_true_fact(chat, old, new, fact):
    first, _ = chat.say(old), chat.say(new)
    assert chat.facts() == chat.corrections_of(first) == [fact]


@pytest.mark.parametrize(
    ("fact", "reply", "later"),
    [
        ("My budget is 3000", "Here's a plan.", "Actually, make it 7 days."),
        ("My budget is $500", "The Pixel is $450.", "Actually it's 480"),
        ("My budget is $800", "The $750 one, or the $780 one?", "Let's go with 750"),
        ("My budget is $500", "Noted.", "What if we make it 800?"),
        ("My budget is $500", "Noted.", "I need a case too. Let's say 200."),
        ("My budget is $500", "Noted.", "Don't forget the budget."),
        ("My budget is $500", "Noted.", 'Translate "actually make it 800".'),
        ("I'm 34 years old", "Do some push-ups.", "Let's make it 30."),
        ("The port is 8080", "Redis is on 6379.", "change it to 6380"),
        ("We decided to use MySQL", "Noted.", "Actually, let's use a join instead."),
        ("We decided to use MySQL", "Noted.", "Drop the MySQL table."),
        ("We decided to use MySQL", "Noted.", "MySQL is too slow, let's add an index."),
        ("I'm vegetarian", "Try this.", "Sorry, it looks nice, but not vegetarian."),
        ("I'm allergic to peanuts", "Try satay.", "Forget peanuts."),
        ("婚礼定在6月12日", "彩排放在哪天？", "那就6月10日吧"),
        ("我住在杭州", "想去哪里玩？", "还是去南京吧"),
        ("我们决定去成都", "好的。", "还是\ud800这样吧"),
        ("预算900元", "好的。", "别改成1200"),
    ],
)
def test_a_remark_about_something_else_changes_nothing(chat, fact, reply, later):
    chat.say(fact, reply=reply)
    chat.say(later)
    assert fact in chat.facts()


@pytest.mark.parametrize(
    ("fact", "asked", "later"),
    [
        ("The deadline is March 3", "When should we have the party?", "Let's make it March 9."),
        ("截止日期是3月5日", "聚餐放在哪天好？", "那就改成3月9日吧"),
    ],
)
def test_settling_ones_own_question_about_a_time_changes_nothing(chat, fact, asked, later):
    for text in fact, asked, later:
        chat.say(text)
    assert fact in chat.facts()


@pytest.mark.parametrize(
    ("opening", "later", "task"),
    [
        (
            "Help me find a laptop under $800.",
            "hmm, make it 1000",
            "Help me find a laptop under $1000",
        ),
        ("帮我挑一台3000元以内的手机", "算了，还是4000吧", "帮我挑一台4000元以内的手机"),
        (
            "Help me plan a trip for 3000 euros. My budget is 3000.",
            "The budget is now 5000.",
            "Help me plan a trip for 5000 euros",
        ),
        (
            "Help me find a flight under 2000. My budget is 3000.",
            "The budget is now 2500.",
            "Help me find a flight under 2000",
        ),
        (
            "Help me find a laptop under $800.",
            "Make it 15 inches.",
            "Help me find a laptop under $800",
        ),
    ],
)
def test_a_figure_in_the_task_follows_too(chat, opening, later, task):
    chat.say(opening)
    chat.say(later)
    assert chat.task == task


def test_prices_in_the_reply_do_not_hide_the_budget(chat):
    chat.say("My budget is $800.", reply="The Acer is $650 and the Dell is $780. Which one?")
    chat.say("Hmm, make it 1000.")
    assert chat.facts() == ["My budget is $1000"]


def test_a_change_can_be_changed_and_taken_back(chat):
    said = [chat.say(text) for text in ("My budget is 1000.", "Make it 1500.", "or rather 2000")]
    (fact,) = chat.memory.facts()
    assert (fact.text, fact.quote) == ("My budget is 2000", "or rather 2000")
    assert fact.sources == (said[0], said[2])
    chat.delete(said[2])
    assert chat.facts() == ["My budget is 1500"]
    chat.say("My budget is 700.")
    assert chat.facts() == ["My budget is 700"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The Zanzibar venue holds 80 people max.", "Actually, make it 100."),
        ("The Zanzibar budget is $900.", "Forget the budget."),
    ],
)
def test_borrowed_words_go_with_the_message_that_they_came_from(chat, old, new):
    first, _ = chat.say(old), chat.say(new)
    assert chat.corrections_of(first)
    chat.delete(first)
    assert "zanzibar" not in str(chat.stored).lower()


def test_an_edit_of_the_first_message_is_followed(chat):
    first = chat.say("The hotel budget is 1000.")
    chat.say("Actually, make it 1500.")
    chat.edit(first, "The flight budget is 1000.")
    assert chat.facts() == ["The flight budget is 1500"]


def test_the_old_figure_is_never_recalled_without_the_new(engine):
    chat = engine.session("trip")
    chat.add("user", "My budget for the Portugal trip is 3000 euros.")
    chat.add("user", "actually let's make it 5000")
    chat.extend({"role": "user", "content": f"Is moon {n} of Jupiter icy?"} for n in range(200))
    engine.wait()
    prompt = str(chat.context("What is my budget for the Portugal trip?", budget=400).messages)
    assert "Portugal trip is 5000 euros" in prompt


@pytest.mark.parametrize(
    ("text", "size"),
    [("$2,500", 2500), ("1.5k", 1500), ("twelve", 12), ("一万二", 12_000), ("三百零五", 305),
     ("十五", 15), ("二十万", 200_000), ("3万5", 35_000)],
)  # fmt: skip
def test_amounts_are_read_however_they_are_written(text, size):
    assert [figure.size for figure in figures_in(text)] == [size]


def test_a_corrected_number_is_sealed_like_the_first(engine, db):
    chat = engine.session("support")
    chat.add("user", "My phone number is 13812345678.")
    chat.add("user", "Sorry, it's 13912345670.")
    engine.wait()
    assert [fact.text for fact in chat.memory.facts()] == ["My phone number is 13912345670"]
    stored = b"".join(file.read_bytes() for file in Path(db).parent.iterdir())
    assert b"13912345670" not in stored
