import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moorline.text.terms import sentences, terms, words


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("She bought running shoes", "buy run shoe"),
        ("ＡＰＩ Keys", "api key"),
        ("Maria’s children", "maria child"),
    ],
)
def test_forms_of_a_word_share_a_term(one, other):
    assert terms(one) == terms(other)


@pytest.mark.parametrize(
    ("part", "text"),
    [
        ("澜川", "我们的客户是澜川汽车"),
        ("退款", "申请退款后三天到账"),
        ("retry", "set max_retry_count to 3"),
        ("queue pool", "the QueuePool limit"),
        ("redis", "用Redis做缓存"),
        ("서울", "서울에서 만나요"),
        ("3.11", "needs Python 3.11."),
    ],
)
def test_a_part_is_found_in_the_whole(part, text):
    assert terms(part)
    assert set(terms(part)) <= set(terms(text))


def test_function_words_are_not_terms():
    assert terms("What didn't they do? 这是什么呢") == []


def test_words_stay_readable():
    assert words("The Running 套餐") == ["running", "套餐"]


def test_sentences_end_at_stops_but_not_at_abbreviations():
    text = "Dr. Wu paid 3.50 today. 好的！真的吗？\n1. First item"
    found = [text[start:end] for start, end in sentences(text)]
    assert found == ["Dr. Wu paid 3.50 today.", "好的！", "真的吗？", "1. First item"]


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_terms_survive_being_joined_by_spaces(text):
    assert " ".join(terms(text)).split() == terms(text)


@settings(derandomize=True, deadline=None)
@given(st.text("ab 。.!?\n我"))
def test_sentences_lose_only_whitespace(text):
    kept = "".join(text[start:end] for start, end in sentences(text))
    assert "".join(kept.split()) == "".join(text.split())
