import numpy as np
import pytest

from moorline.drift import label, profile
from tests.drift.turns import BREAD, embedded, plain, talk


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Can you help me write a SQL query for revenue?"], "SQL query revenue"),
        (["My iPhone battery drains so fast"], "iPhone battery drains"),
        (["How can I learn Spanish?"], "learn Spanish"),
        (["你好，我想换个手机套餐"], "手机套餐"),
        (["绿萝叶子发黄怎么回事"], "绿萝叶子发黄"),
        (["hi", "Hello!", "Tell me about Genghis Khan"], "Genghis Khan"),
        (["ok", "谢谢", "", "x" * 10_000], ""),
    ],
)
def test_labels_are_short_and_spelled_as_written(texts, expected):
    assert label(texts) == expected


def test_a_profile_counts_turns_and_uses_the_vectors_it_has():
    question = embedded(BREAD[0])
    topic = profile("bread", [question, plain("Bread, bread, bread.", "assistant")])
    assert (topic.terms["bread"], topic.terms["sourdough"]) == (2, 1)
    assert np.allclose(topic.vector, question.vector, atol=1e-6)
    assert "sourdough" in topic.label
    assert profile("bread", talk(plain, BREAD)).vector is None
