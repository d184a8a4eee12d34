from copy import deepcopy

import pytest

from moorline import wire
from moorline.wire import Body, Call, Media, Opaque, Reasoning, Result, Text
from tests.upstream import call

IMAGE = {"type": "image_url", "image_url": {"url": "https://example.com/a.png"}}
THINKING = {"type": "thinking", "thinking": "Hm.", "signature": "x"}
UNKNOWN = {"type": "hologram", "depth": 3}
READ = call("read", {"page": 1})
CUSTOM = {"id": "c", "type": "custom", "custom": {"name": "sh", "input": "ls"}}
RICH = {
    "role": "assistant",
    "reasoning_content": "Let me look.",
    "content": [THINKING, {"type": "text", "text": "Here."}, IMAGE, UNKNOWN],
    "tool_calls": [READ, CUSTOM],
    "vendor_field": {"kept": True},
}


@pytest.mark.parametrize(
    ("message", "parts"),
    [
        ({"role": "user", "content": "Hi"}, [Text("Hi")]),
        ({"role": "assistant", "content": None}, []),
        ({"role": "tool", "tool_call_id": "c", "content": "7"}, [Result("c"), Text("7")]),
        (
            {"role": "assistant", "function_call": {"name": "f", "arguments": "{}"}},
            [Call(None, "f", "{}", {"function": {"name": "f", "arguments": "{}"}})],
        ),
        (
            RICH,
            [
                Reasoning("Let me look."),
                Reasoning(THINKING),
                Text("Here."),
                Media("image_url", IMAGE),
                Opaque("hologram", UNKNOWN),
                Call("call_1", "read", '{"page": 1}', READ),
                Call("c", "sh", "ls", CUSTOM),
            ],
        ),
    ],
)
def test_a_stored_message_is_its_payload_with_parts_over_it(open_engine, message, parts):
    open_engine().session("chat").extend([message])
    (node,) = open_engine().session("chat").nodes()
    assert (node.message, node.parts) == (message, parts)


def test_no_change_alters_the_message_that_it_is_given():
    message = deepcopy(RICH)
    changed = [
        wire.with_text(message, "New", keep_media=True),
        wire.with_each_text(message, str.upper),
        wire.with_lead(message, "Before"),
        wire.blanked(message, "[gone]"),
        wire.acceptable(message, same_prefix=False),
        wire.merged(message, wire.said("assistant", "More")),
        wire.without_reasoning(message),
    ]
    assert message == RICH and RICH not in changed


def test_a_blanked_message_keeps_its_calls_and_none_of_its_words():
    blank = wire.blanked(RICH, "[gone]")
    assert [(each.id, each.name) for each in wire.calls_of(blank)] == [
        ("call_1", "read"),
        ("c", "sh"),
    ]
    assert not any(word in str(blank) for word in ("look", "Here", "page", "'ls'", "example"))


def test_a_body_is_the_same_object_unless_something_in_it_changes():
    body = Body({"messages": [RICH], "user": "ann", "stream": True, "unknown": 1})
    assert body.sending(body.messages, lambda value: value, usage=False) is body
    sent = body.sending(body.messages, str.upper, usage=True)
    assert sent.payload == body.payload | {"user": "ANN", "stream_options": {"include_usage": True}}
