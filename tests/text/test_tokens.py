import pytest
import toktok

from moorline.text.tokens import o200k, well_formed


@pytest.mark.parametrize(
    "text", ["", "hello world", "明天天气 🧠", "<|endoftext|>", "a\ud800b", "word " * 5000], ids=len
)
def test_the_count_is_of_the_whole_text(text):
    assert [o200k(text)] == toktok.batch_count([well_formed(text)], "o200k_base")
