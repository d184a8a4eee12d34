import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moorline.errors import InvalidInputError, LimitError
from moorline.formats import records
from moorline.formats.records import records_in

VALUES = st.recursive(
    st.none() | st.booleans() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab"), inner, max_size=3),
    max_leaves=8,
)
RECORDS = st.lists(st.fixed_dictionaries({"value": VALUES}), max_size=4)


class Trickle(io.BytesIO):
    def read(self, size):
        return super().read(3)


def read(text):
    found = records_in(Trickle(text.encode()))
    return [str(item) if isinstance(item, InvalidInputError) else item for item in found]


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(RECORDS, st.booleans())
def test_records_are_the_same_wherever_a_read_ends(values, escaped):
    assert read("\ufeff" + json.dumps(values, ensure_ascii=escaped, indent=1)) == values
    assert read("\r\n\r\n".join(json.dumps(v, ensure_ascii=escaped) for v in values)) == values


def test_a_file_cut_anywhere_is_called_truncated():
    text = json.dumps([{"a": [1.5, True, "x]", {}]}, {"b": "好"}], indent=1)
    for end in range(1, len(text)):
        *whole, last = read(text[:end])
        assert "truncated" in last, text[:end]
        assert all(isinstance(record, dict) for record in whole)


@pytest.mark.parametrize("bad", ['{"a": "open', '{"a": 1,', '{"a": [', "nonsense", '{"a" 1}'])
def test_one_bad_line_costs_only_itself(bad):
    first, error, *rest = read(f'{{"n": 1}}\n{bad}\n{{"n": 2}}\n{{"n": 3}}\n')
    assert (first, rest) == ({"n": 1}, [{"n": 2}, {"n": 3}])
    assert "line 2 " in error


def test_half_an_emoji_and_nan_are_read():
    assert read(r'[{"a": "\ud83d!", "b": NaN}]') == [{"a": "\ud83d!", "b": None}]


def test_a_record_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(records, "RECORD_CHARACTERS", 100)
    with pytest.raises(LimitError, match="line 2"):
        read('[\n{"a": "' + "x" * 200 + '"}]')
