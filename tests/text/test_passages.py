from itertools import pairwise

import pytest

from moorline.graph.analysis import Analyser
from moorline.text.passages import PASSAGE_TOKENS, split
from moorline.text.tokens import o200k

LONG = {
    "english": "".join(f"Clause {n} binds the tenant for a year.\n\n" for n in range(3000)),
    "chinese": "".join(f"第{n}条：承租人应当按时缴纳租金。" for n in range(4000)),
    "code": "".join(f"def step_{n}(x):\n    return x + {n}\n\n" for n in range(2000)),
    "unbroken": "😀a" * 4000,
}


@pytest.mark.parametrize("form", ["prose", "code"])
@pytest.mark.parametrize("name", LONG)
def test_passages_cover_a_long_text_in_order(name, form):
    text = LONG[name]
    passages = split(text, form, o200k)
    pieces = [text[passage.start : passage.end] for passage in passages]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(one.end <= other.start for one, other in pairwise(passages))
    assert [passage.tokens for passage in passages] == list(map(o200k, pieces))
    assert max(passage.tokens for passage in passages) <= 1.5 * PASSAGE_TOKENS


def test_a_message_stays_whole_where_a_document_is_cut():
    text = "The boiler is serviced every autumn. " * 80
    assert len(split(text, "message", o200k)) == 1
    assert len(split(text, "prose", o200k)) > 1


@pytest.mark.parametrize("text", ["", " \r\n\t"])
def test_blank_text_has_no_passages(text):
    assert split(text, "message", o200k) == ()


def test_a_lone_surrogate_keeps_offsets():
    text = "broken \ud83d emoji. " * 400
    assert split(text, "prose", o200k)[-1].end == len(text.rstrip())


def test_the_default_tokenizer_has_the_name_that_its_counts_give():
    assert Analyser(o200k).name == Analyser(lambda text: o200k(text)).name
