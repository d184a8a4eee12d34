import pytest

from moorline.wire import Accumulator, completions
from tests.upstream import call


def fold(*deltas, finish="stop"):
    folded = Accumulator()
    for delta in deltas:
        folded.feed({"choices": [{"index": 0, "delta": delta}]})
    folded.feed({"choices": [{"finish_reason": finish}]})
    return folded.completions[0]


def calls(*deltas):
    return fold(*({"tool_calls": [delta]} for delta in deltas)).message["tool_calls"]


def test_text_and_reasoning_are_joined_and_labels_are_not():
    assert fold(
        {"role": "assistant", "content": None, "reasoning": "Let ", "tool_calls": None},
        {"role": "assistant", "reasoning": "me"},
        {"content": "哈"},
        {"content": "哈", "tool_calls": []},
    ).message == {"role": "assistant", "reasoning": "Let me", "content": "哈哈"}


def test_interleaved_calls_are_joined_by_index():
    assert calls(
        {"index": 0, "id": "a", "function": {"name": "f", "arguments": "{"}},
        {"index": 1, "id": "b", "function": {"name": "g"}},
        {"index": 0, "id": "", "function": {"name": "f", "arguments": "}"}},
        {"index": 1, "id": "b", "function": {"name": None, "arguments": "{}"}},
    ) == [call("f", id="a"), call("g", id="b")]


@pytest.mark.parametrize("index", [{}, {"index": 0}])
def test_calls_with_no_useful_index_stay_apart(index):
    signed = call("f", id="a") | {"extra_content": {"google": {"thought_signature": "sig"}}}
    opening = {"id": "b", "function": {"name": "f", "arguments": "{"}}
    rest = {"function": {"arguments": "}"}}
    assert calls(signed | index, opening | index, rest | index) == [signed, call("f", id="b")]


def test_calls_with_neither_index_nor_id_stay_apart():
    assert calls(call("f", id=""), call("g", id="")) == [call("f", id=""), call("g", id="")]


def test_stop_beside_calls_means_tool_calls():
    completion = fold({"content": "", "tool_calls": [call("f")]})
    assert (completion.finish_reason, completion.message["content"]) == ("tool_calls", None)


def test_reasoning_blocks_are_rejoined():
    block = {"type": "reasoning.text", "index": 0}
    sealed = {"type": "reasoning.encrypted", "index": 0, "data": "x"}
    pieces = [block | {"text": "a"}, block | {"text": "b"}, block | {"signature": "s"}]
    message = fold(*({"reasoning_details": [p]} for p in [*pieces, sealed, sealed])).message
    assert message["reasoning_details"] == [block | {"text": "ab", "signature": "s"}, *[sealed] * 2]


def test_content_may_switch_between_parts_and_strings():
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}
    message = fold(*({"content": c} for c in ["", [thinking], "Yes", "."])).message
    assert message["content"] == [thinking, {"type": "text", "text": "Yes."}]


def test_choices_stay_apart_and_usage_may_sit_in_one():
    folded = Accumulator()
    assert folded.feed({"choices": [], "model": ""}) == ""
    assert folded.completions == []
    assert folded.feed({"model": "m", "choices": [{"index": 1, "delta": {"content": "b"}}]}) == ""
    assert folded.feed({"choices": [{"index": 0, "delta": {"content": "a"}}]}) == "a"
    earlier = folded.completions
    folded.feed({"choices": [{"delta": {"content": "!"}, "usage": {"total_tokens": 3}}]})
    assert [c.message["content"] for c in earlier] == ["a", "b"]
    assert [c.message["content"] for c in folded.completions] == ["a!", "b"]
    assert (folded.completions[0].usage, folded.completions[0].model) == ({"total_tokens": 3}, "m")


def test_a_whole_body_gives_messages_that_can_be_sent_back():
    message = {"role": "assistant", "content": None, "tool_calls": [], "refusal": "No"}
    (completion,) = completions({"choices": [{"message": message, "finish_reason": None}]})
    assert completion.message == {"role": "assistant", "content": "", "refusal": "No"}
    assert completion.finish_reason == "stop"
    assert completions({"choices": None}) == []
