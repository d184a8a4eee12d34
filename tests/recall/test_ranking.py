from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moorline.recall import FLOOR, Entry, Index, Query, Scope, rank
from moorline.text.passages import split

SMALL_TALK = [
    "Which houseplants cope with a dark hallway?",
    "Snake plants and pothos both manage in low light.",
    "How long should I boil an egg?",
    "Seven minutes gives a jammy yolk.",
    "周末想去爬山，有什么要准备的？",
    "带够水，穿防滑的鞋，留意天气。",
    "Suggest a board game for two.",
    "Patchwork is quick and easy to learn.",
    "衬衫上的油渍怎么洗？",
    "先用洗洁精揉一揉，再正常机洗。",
]
MONDAY = datetime(2025, 3, 3, 12, tzinfo=UTC)


@pytest.mark.parametrize("role", ["user", "assistant", "tool", "note", "doc"])
@pytest.mark.parametrize(
    ("said", "asked"),
    [
        ("The staging server listens on port 8443.", "Which port does staging listen on?"),
        ("仓库的门禁密码是 4417。", "仓库门禁密码是多少？"),
    ],
)
def test_a_plain_match_stands_out_in_a_short_history(history, role, said, asked):
    history.chat(SMALL_TALK[:4])
    slot = history.add(said, role)
    history.chat(SMALL_TALK[4:])
    assert history.best(asked) == slot


def test_a_lone_note_is_recalled(history):
    slot = history.add("Invoices are due within thirty days.", "note")
    assert history.best("When are invoices due?") == slot


@pytest.mark.parametrize("asked", ["What sort of dog do I have?", "我养的是什么狗？"])
def test_meaning_finds_what_words_cannot(by_meaning, asked):
    slot = by_meaning.add("We adopted a beagle puppy in the spring.")
    by_meaning.chat(SMALL_TALK)
    assert by_meaning.best(asked) == slot


def test_a_turn_still_waiting_for_vectors_is_found_by_words(by_meaning):
    by_meaning.chat(SMALL_TALK)
    slot = by_meaning.add("My locker number is 212.", embed=False)
    assert by_meaning.best("What is my locker number?") == slot


def test_an_answer_is_found_through_the_turn_before_it(history):
    history.chat(SMALL_TALK)
    _, answer = history.chat(["What time does the Halden ferry leave?", "Quarter past six."])
    history.chat(SMALL_TALK)
    hits = history.hits("When does the Halden ferry leave?")
    assert answer in [hit.slot for hit in hits[:2]]


def test_a_named_speaker_is_preferred(history):
    history.chat(SMALL_TALK)
    slots = {}
    for name, city in (("Ravi", "Lyon"), ("Elke", "Graz")):
        slots[name] = history.add(f"I moved to {city} for work.", speaker=name)
        history.chat(SMALL_TALK[:6])
    assert {name: history.best(f"Where did {name} move?") for name in slots} == slots


def test_a_name_in_the_question_does_not_bring_up_greetings(by_meaning):
    news = by_meaning.add("I took up pottery, and I swim on Fridays.", speaker="Elke")
    for greeting in ("Thanks, Elke!", "Hi Elke!", "Good for you, Elke.", "Bye for now, Elke!"):
        by_meaning.chat(SMALL_TALK[:4], speaker="Elke")
        by_meaning.add(greeting, speaker="Ravi")
    assert by_meaning.best("What are Elke's hobbies?") == news


@pytest.mark.parametrize(("when", "week"), [("on 3 March", 0), ("on 17 March", 2), ("上周", 3)])
def test_a_named_time_is_preferred(history, when, week):
    slots = []
    for n in range(4):
        slots.append(history.add("I went to a concert.", at=MONDAY + timedelta(weeks=n)))
        history.chat(SMALL_TALK, at=MONDAY + timedelta(weeks=n))
    asked = f"Which concert did I go to {when}?"
    assert history.best(asked, now=MONDAY + timedelta(weeks=4, days=3)) == slots[week]


def test_a_month_means_one_that_the_history_has_seen(history):
    slots = {}
    for month, at in (("March", MONDAY), ("May", MONDAY + timedelta(weeks=10))):
        slots[month] = history.add("I went to a concert.", at=at)
        history.chat(SMALL_TALK, at=at)
    now = MONDAY + timedelta(days=900)
    asked = "Which concert did I go to in {}?"
    assert {month: history.best(asked.format(month), now=now) for month in slots} == slots


def test_nothing_was_said_tomorrow(history):
    history.chat(SMALL_TALK, at=MONDAY - timedelta(weeks=1))
    history.chat(SMALL_TALK, at=MONDAY)
    assert not any("time" in hit.why for hit in history.hits("明天有日食吗", now=MONDAY))


def test_a_hint_settles_what_a_follow_up_means(history):
    slots = {
        name: history.add(f"The {name} has a warranty of {years} years.", "doc")
        for name, years in (("kettle", 2), ("toaster", 3))
    }
    assert {name: history.best("How long is its warranty?", hint=name) for name in slots} == slots


def test_the_right_passage_of_a_document_is_found_among_many(history):
    clauses = [f"Clause {n}: goods in bay {n} are counted weekly." for n in range(200)]
    clauses[120] = "Forklift batteries must be charged outdoors."
    slot = history.add("\n\n".join(clauses), "doc")
    hit = history.hits("Where are forklift batteries charged?")[0]
    entry = history.index.entries[slot]
    passage = entry.passages[hit.passage]
    assert clauses[120] in entry.text[passage.start : passage.end]
    assert "forklift" in hit.why


def test_an_old_turn_is_found_past_the_shortlist(by_words):
    slot = by_words.add("My passport expires in 2031.")
    by_words.chat(SMALL_TALK * 60)
    assert by_words.best("When does my passport expire?") == slot


@pytest.mark.parametrize("asked", ["Why do comets have tails?", "彗星为什么有尾巴？"])
def test_an_unrelated_question_recalls_little(history, asked):
    history.chat(SMALL_TALK * 10)
    assert sum(hit.score >= FLOOR for hit in history.hits(asked)) < 25


@pytest.mark.parametrize("asked", ["By the way, who invented radar?", "对了，雷达是谁发明的"])
def test_an_unrelated_question_recalls_nothing_of_a_short_history(history, asked):
    history.chat(SMALL_TALK)
    assert not any(hit.score >= FLOOR for hit in history.hits(asked))


def test_what_is_out_of_scope_changes_no_score(history):
    visible = history.chat(SMALL_TALK)
    before = history.hits("How do I boil an egg?")
    history.chat(["I boil my egg for an hour.", "That egg will bounce."] * 5)
    after = history.hits("How do I boil an egg?", slots=visible)
    assert [hit.slot for hit in after] == [hit.slot for hit in before]
    assert [hit.score for hit in after] == pytest.approx([hit.score for hit in before], rel=1e-3)


def test_scopes_are_ranked_together_with_or_without_vectors(by_words, by_meaning):
    by_meaning.chat(SMALL_TALK)
    slot = by_words.add("Returns are accepted for sixty days.", "doc")
    query = by_meaning.query("How long are returns accepted?")
    scopes = [by_meaning.scope(), Scope(Index(), np.arange(3)), by_words.scope()]
    hit = max(rank(query, scopes), key=lambda hit: hit.score)
    assert (hit.source, hit.slot) == (2, slot)


def test_a_query_vector_of_another_model_falls_back_to_words(by_meaning):
    by_meaning.chat(SMALL_TALK)
    scopes = [by_meaning.scope()]
    assert rank(Query("egg", np.ones(3, np.float32)), scopes) == rank(Query("egg"), scopes)


def test_a_vector_may_come_late(by_meaning):
    by_meaning.chat(SMALL_TALK)
    query, scopes = by_meaning.query("How do I cook breakfast?"), [by_meaning.scope()]
    once = [query.vector].pop
    assert rank(Query(query.text, once), scopes) == rank(query, scopes)
    assert rank(Query(query.text, lambda: None), scopes) == rank(Query(query.text), scopes)


TEXTS = st.text("ab 我去年。?\n😀1", max_size=12)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(TEXTS, st.sampled_from(["user", "tool", "note"]))), TEXTS, st.data())
def test_hits_are_visible_distinct_and_in_packing_order(said, asked, data):
    index = Index()
    index.put(
        (slot, Entry(text, split(text, "message", len), role, at=MONDAY if slot % 2 else None))
        for slot, (text, role) in enumerate(said)
    )
    slots = data.draw(st.lists(st.integers(0, len(said)), unique=True))
    hits = rank(Query(asked, now=MONDAY), [Scope(index, np.array(slots, int))])
    assert sorted(hit.slot for hit in hits) == sorted(index.entries.keys() & slots)
    assert all(0 <= hit.score <= 1 and hit.why for hit in hits)
    assert [hit.value for hit in hits] == sorted((hit.value for hit in hits), reverse=True)
