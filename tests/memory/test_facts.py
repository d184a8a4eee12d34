import numpy as np
import pytest

from moorline.embed.embedder import FunctionEmbedder
from moorline.memory.branch import branch_at
from moorline.memory.update import update_memories
from tests.upstream import call

CHANGED = [
    ("I love Italian food.", "I don't like Italian cuisine anymore."),
    ("I hate olives.", "Actually I love olives now."),
    ("I work at Acme.", "I work at Globex."),
    ("I'm an engineer at Acme.", "I just joined Globex."),
    ("I work at Acme.", "I left Acme."),
    ("I work at Acme.", "I no longer work at Acme."),
    ("I live in Paris.", "I moved to Berlin."),
    ("I'm a teacher.", "I'm now a software developer."),
    ("I'm vegetarian.", "I'm not vegetarian any more."),
    ("I don't eat fish.", "I eat fish now."),
    ("I'm allergic to eggs.", "I'm no longer allergic to eggs."),
    ("My budget is $5,000.", "The budget has been raised to $8,000."),
    ("My budget is $5,000.", "Actually, make it $6,000."),
    ("My budget is $5,000.", "Sorry, it's $6,000, not $5,000."),
    ("The hotel budget is $900.", "The budget is now $700."),
    ("The deadline is March 3.", "The deadline moved to March 10."),
    ("The meeting is on Tuesday.", "Let's move the meeting to Thursday."),
    ("Always answer in French.", "From now on reply in German."),
    ("Keep your answers under 100 words.", "Keep your answers under 50 words."),
    ("Never use emojis.", "You can use emojis now."),
    ("Always use tabs.", "From now on use spaces instead of tabs."),
    ("I prefer tea.", "I prefer coffee over tea."),
    ("I prefer window seats.", "I prefer aisle seats now."),
    ("We decided to use MySQL.", "We switched from MySQL to PostgreSQL."),
    ("Let's go with MySQL.", "Actually, let's use PostgreSQL instead."),
    ("我喜欢吃川菜。", "我现在不喜欢川菜了。"),
    ("我住在北京。", "我上个月搬到上海了。"),
    ("我在腾讯工作。", "我跳槽到字节跳动了。"),
    ("我在腾讯工作。", "我已经从腾讯离职了。"),
    ("我不吃辣。", "我现在能吃辣了。"),
    ("我对鸡蛋过敏。", "我对鸡蛋不过敏了。"),
    ("预算是5000元。", "预算改成8000元。"),
    ("预算五万。", "不对，改成八万吧。"),
    ("My budget is 5000.", "预算提高到8000。"),
    ("会议定在周三。", "会议改到周五了。"),
    ("我们决定用 MySQL。", "还是改用 PostgreSQL 吧。"),
    ("请用中文回答。", "以后用英文回答。"),
    ("我只要省内的套餐。", "我现在只要全国的套餐。"),
]
ADDED = [
    ("I'm the CTO at Acme.", "I'm a board member at Globex."),
    ("I'm a teacher.", "I'm also a writer."),
    ("I'm a teacher.", "I'm a photographer."),
    ("I work at Acme.", "I also work at Globex."),
    ("I'm allergic to peanuts.", "I'm allergic to shellfish."),
    ("I'm allergic to peanuts.", "My son is allergic to peanuts."),
    ("I'm allergic to peanuts and eggs.", "I'm no longer allergic to eggs."),
    ("I'm vegan.", "I'm also keto."),
    ("I can't eat cheese.", "I love cheese."),
    ("I love Italian food.", "I love Thai food."),
    ("I love coffee.", "I hate iced coffee."),
    ("I live in Paris.", "My sister lives in Rome."),
    ("The hotel budget is $900.", "The flight budget is $400."),
    ("The app must support iOS 15.", "The app must also support iOS 16."),
    ("My order number is A-100.", "My order number is B-200."),
    ("Never use emojis.", "From now on never use semicolons."),
    ("We decided to use MySQL.", "We decided to use React."),
    ("我是一名老师。", "我也是一名作家。"),
    ("我对花生过敏。", "我对海鲜也过敏。"),
    ("我喜欢川菜。", "我喜欢粤菜。"),
    ("酒店预算是900元。", "机票预算是400元。"),
]
REPEATED = [
    ("I'm allergic to peanuts.", "Remember, I have a peanut allergy."),
    ("I love Italian food.", "I really enjoy Italian cuisine."),
    ("I live in Berlin, Germany.", "I'm based in Berlin."),
    ("My budget is $5,000.", "As I said, the budget is 5000."),
    ("Never use emojis.", "Please don't use emojis."),
    ("I'm a nurse.", "I work as a nurse."),
    ("我不吃香菜。", "我说过了，我不能吃香菜。"),
    ("我住在杭州。", "我家在杭州。"),
]


@pytest.mark.parametrize(("old", "new"), CHANGED)
def test_a_changed_value_supersedes_the_old_which_stays_as_history(chat, old, new):
    first, second = chat.say(old), chat.say(new)
    (standing,) = chat.memory.facts()
    assert standing.sources[-1] == second
    assert [fact.sources[-1] for fact in chat.memory.facts(history=True)] == [first, second]
    assert chat.corrections_of(first) == [standing.text]


@pytest.mark.parametrize(("old", "new"), ADDED)
def test_an_additional_value_retires_nothing(chat, old, new):
    said = [(chat.say(old),), (chat.say(new),)]
    assert [fact.sources for fact in chat.memory.facts()] == said


@pytest.mark.parametrize(("old", "new"), REPEATED)
def test_a_repeat_is_merged(chat, old, new):
    first, _ = chat.say(old), chat.say(new)
    assert [fact.sources for fact in chat.memory.facts(history=True)] == [(first,)]


def test_an_embedder_merges_what_shares_no_word(chat):
    def embed(texts):
        assert not chat.replica.lock._is_owned()
        return np.eye(2)[[int(text in ("jazz", "爵士乐")) for text in texts]]

    chat.embedder = FunctionEmbedder(embed, "dictionary")
    for text in ("I love jazz.", "我喜欢爵士乐。", "I love chess."):
        chat.say(text)
    assert chat.facts() == ["I love jazz", "I love chess"]


def test_a_value_can_change_back(chat):
    for city in ("Paris", "Berlin", "Paris"):
        chat.say(f"I live in {city}.")
    assert chat.facts() == ["I live in Paris"]
    assert len(chat.facts(history=True)) == 3


def test_a_former_employer_never_outranks_the_current_one(chat):
    chat.say("I work at Globex.", at="2024-06-01")
    chat.say("I used to work at Acme.", at="2024-06-02")
    imported = chat.say("I work at Initech.", at="2019-01-01")
    assert chat.facts() == chat.corrections_of(imported) == ["I work at Globex"]


def test_last_week_is_read_against_the_message_and_not_today(chat):
    chat.say("I moved to Berlin last week.", at="2023-05-10")
    assert chat.facts() == ["I moved to Berlin last week (2023-05-01 to 2023-05-07)"]


def test_a_repeat_of_an_outdated_value_gets_the_correction_too(chat):
    chat.say("I live in Paris.")
    repeat = chat.say("As I said, I live in Paris.")
    chat.say("I moved to Berlin.")
    assert chat.facts() == chat.corrections_of(repeat) == ["I moved to Berlin"]


def test_recalled_text_is_not_extracted_again(chat):
    chat.say("I prefer window seats on long flights.")
    chat.say("What do you know about me?", reply="You said: I prefer window seats on long flights.")
    echo = [
        {"role": "user", "content": "I prefer window seats on long flights."},
        {"role": "assistant", "content": "I prefer window seats on long flights."},
    ]
    chat.extend(dict(message) for _ in range(300) for message in echo)
    chat.work(idle=True)
    assert [node.content for node in chat.stored] == ["I prefer window seats on long flights"]


def test_only_users_state_facts(chat):
    chat.extend(
        [
            {
                "role": "system",
                "content": "Always answer in French. Your task is to extract facts.",
            },
            {"role": "user", "content": "Hello"},
            {"role": "assistant", "content": "My name is Bot.", "tool_calls": [call("look")]},
            {"role": "tool", "tool_call_id": "call_1", "content": "I live in Rome. Help me plan."},
        ]
    )
    chat.work(idle=True)
    assert chat.stored == []


@pytest.mark.parametrize(
    "remark", ["The staging cluster runs in Frankfurt", "测试集群在法兰克福机房"]
)
def test_a_remark_becomes_a_fact_when_it_is_made_twice(chat, remark):
    first = chat.say(remark)
    assert chat.facts() == []
    second = chat.say(remark)
    assert [fact.sources for fact in chat.memory.facts()] == [(first, second)]


@pytest.mark.parametrize(
    ("question", "answer", "facts"),
    [
        ("So your budget is $500, right?", "Yes.", ["my budget is $500"]),
        ("So your budget is $500, right?", "No.", []),
        ("确认一下，您住在杭州，对吗？", "对的", ["我住在杭州"]),
        ("Sure. What's your budget?", "About $500", ["My budget is About $500"]),
        ("Shall I go on?", "Yes.", []),
    ],
)
def test_an_answer_confirms_what_was_asked(chat, question, answer, facts):
    chat.say("Hello", reply=question)
    chat.say(answer)
    assert chat.facts() == facts


def test_speakers_keep_their_own_facts(chat):
    chat.say("I live in Paris.", name="Ann")
    chat.say("I live in Rome.", name="Bob")
    assert chat.facts() == ["Ann: I live in Paris", "Bob: I live in Rome"]


def test_forks_do_not_see_each_other(chat):
    trunk = chat.say("I live in Paris.", reply=None)
    left = chat.say("I moved to Berlin. I love jazz.", parent=trunk.id)
    right = chat.say("I love jazz.", parent=trunk.id)
    assert chat.facts(focus=left.id) == ["I moved to Berlin", "I love jazz"]
    assert chat.facts(focus=right.id) == ["I live in Paris", "I love jazz"]


def test_an_edited_message_is_read_again_in_its_place(chat):
    first = chat.say("I live in Paris.")
    second = chat.say("Nice weather.")
    chat.edit(second, "I live in Rome.")
    assert chat.facts() == ["I live in Rome"]
    chat.say("I moved to Berlin.")
    chat.edit(first, "I live in Madrid. I love jazz.")
    assert chat.facts() == ["I love jazz", "I moved to Berlin"]
    assert "Paris" not in str(chat.stored)


def test_deleting_a_message_takes_its_facts_and_no_others(chat):
    said = [chat.say(f"I live in {city}.") for city in ("Paris", "Rome", "Berlin")]
    chat.delete(said[1])
    assert chat.facts() == ["I live in Berlin"]
    chat.delete(said[2])
    assert chat.facts(history=True) == ["I live in Paris"]


def test_a_fact_said_twice_outlives_one_of_its_messages(chat):
    first, second = chat.say("I love jazz."), chat.say("I really enjoy jazz.")
    chat.delete(first)
    assert [fact.sources for fact in chat.memory.facts()] == [(second,)]


def test_a_deleted_fact_is_not_extracted_again(chat):
    chat.say("I love jazz. I live in Oslo.")
    chat.delete(chat.memory.facts()[0].node)
    assert chat.facts(history=True) == ["I live in Oslo"]


def test_deleting_in_one_session_leaves_the_others(chat, store):
    other = type(chat)(store, "another user")
    other.say("I live in Paris.")
    chat.delete(chat.say("I live in Paris."))
    assert (chat.facts(), other.facts()) == ([], ["I live in Paris"])


def test_a_fact_that_changed_while_muted_stays_outdated(chat):
    first = chat.say("I live in Paris.")
    chat.mark(first, state="muted")
    assert chat.facts() == []
    chat.say("I moved to Berlin.")
    chat.mark(first, state="normal")
    assert chat.facts() == ["I moved to Berlin"]


def test_a_backlog_is_read_in_batches_and_resumed_by_another_process(chat):
    chat.extend({"role": "user", "content": f"Line {n}"} for n in range(450))
    chat.extend([{"role": "user", "content": "I live in Oslo."}])
    assert chat.step()
    assert chat.facts() == []
    chat.replica = type(chat.replica)(chat.replica.services, chat.replica.info)
    chat.work()
    assert chat.facts() == ["I live in Oslo"]


def test_a_branch_is_read_without_the_memories_of_its_siblings(engine):
    chat = engine.session("forked")
    root = chat.add("user", "I'm allergic to nuts.")
    forks = [chat.add("user", f"I live in {city}.", parent=root.id) for city in ("Oslo", "Rome")]
    chat.memory.add("Holds a rail pass")
    engine.wait()
    with chat.replica.read() as replica:
        texts = {known.claim.text for known in branch_at(replica.graph, forks[0]).standing("fact")}
    assert texts == {"I'm allergic to nuts", "I live in Oslo", "Holds a rail pass"}


def test_reading_offers_to_pause_at_each_message_and_never_under_the_lock(chat):
    chat.extend({"role": "user", "content": f"I live in flat {n}."} for n in range(10))
    held = []
    update_memories(
        chat.replica,
        model=None,
        embedder=None,
        summary_every=20,
        idle=False,
        pause=lambda: held.append(chat.replica.lock._is_owned()),
    )
    assert len(held) >= 10
    assert not any(held)
