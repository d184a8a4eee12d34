import pytest

from moorline.errors import InvalidInputError, LimitError, NotFoundError


def test_an_added_fact_is_updated_by_its_key_or_by_a_later_message(chat):
    chat.memory.add("On the Basic plan", category="identity", key="Plan")
    chat.memory.add("On the Gold plan", category="identity", key="plan")
    chat.memory.add("I live in Paris")
    chat.say("I moved to Berlin.", at="2999-01-01")
    assert chat.facts() == ["On the Gold plan", "I moved to Berlin"]
    assert [fact.text for fact in chat.memory.find("plan")] == ["On the Gold plan"]


def test_an_added_fact_supersedes_what_was_extracted_on_any_fork(chat):
    left = chat.say("I live in Paris.", parent=None)
    chat.say("I live in Rome.", parent=None)
    chat.memory.add("I live in Oslo")
    assert chat.facts() == chat.facts(focus=left.id) == ["I live in Oslo"]


def test_a_correction_takes_the_place_of_a_fact_on_its_own_branch(chat):
    elsewhere = chat.say("Hello", parent=None)
    said = chat.say("I live in Pariss.", parent=None)
    fixed = chat.memory.correct(chat.memory.facts()[0].id, "I live in Paris")
    assert (fixed.key, fixed.category) == ("home", "identity")
    assert chat.facts() == chat.corrections_of(said) == ["I live in Paris"]
    assert chat.facts(focus=elsewhere.id) == []


def test_a_corrected_fact_can_still_change(chat):
    chat.say("I live in Pariss.")
    chat.memory.correct(chat.memory.facts()[0].id, "Lives in Paris")
    chat.say("I moved to Berlin.", at="2999-01-01")
    assert chat.facts() == ["I moved to Berlin"]


def test_a_rejected_fact_stays_rejected(chat):
    said = chat.say("I love jazz.")
    chat.memory.reject(chat.memory.facts()[0].id)
    chat.say("I really enjoy jazz.")
    assert [fact.status for fact in chat.memory.facts(history=True)] == ["rejected"]
    chat.edit(said, "I love jazz! I live in Oslo.")
    chat.say("I love jazz.", parent=None)
    chat.work(idle=True)
    assert chat.facts() == []
    assert chat.facts(focus=said.id) == ["I live in Oslo"]


def test_rejecting_an_update_restores_the_value_before_it(chat):
    chat.say("I live in Paris.")
    chat.say("I live in Narnia.")
    chat.memory.reject(chat.memory.facts()[0].id)
    assert chat.facts() == ["I live in Paris"]
    chat.say("I moved to Berlin.")
    assert chat.facts() == ["I moved to Berlin"]


def test_the_caller_may_add_what_was_rejected(chat):
    chat.memory.reject(chat.memory.add("I love jazz").id)
    chat.memory.add("I love jazz")
    assert chat.facts() == ["I love jazz"]


def test_bad_input_is_named(chat):
    said = chat.say("Hello")
    with pytest.raises(InvalidInputError, match="must be some text"):
        chat.memory.add("  ")
    with pytest.raises(InvalidInputError, match="unknown category 'mood'"):
        chat.memory.add("Cheerful", category="mood")
    with pytest.raises(LimitError, match="10,000"):
        chat.memory.set_task("x" * 10_001)
    with pytest.raises(NotFoundError, match="no memory"):
        chat.memory.reject(said.id)
    assert chat.stored == []
