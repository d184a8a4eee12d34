import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from moorline import Completion, InvalidInputError, ModelError, WindowError
from tests.prompts import small_talk, text
from tests.upstream import Reply, call


def test_a_turn_is_one_call_and_stores_both_sides(answering, upstream):
    upstream.script("Paris.")
    reply = answering.ask("Capital of France?", params={"temperature": 0})
    question, answer = answering.nodes()
    assert (str(reply), answer.parent) == ("Paris.", question.id)
    assert reply.usage["prompt_tokens"] and len(upstream.requests) == 1
    assert upstream.requests[0].body["temperature"] == 0


def test_a_failed_call_keeps_the_question_and_a_retry_reuses_it(answering, upstream):
    upstream.script(Reply(status=400, error="no"))
    with pytest.raises(ModelError):
        answering.ask("Hello?")
    assert [node.content for node in answering.nodes()] == ["Hello?"]
    answering.ask("Hello?")
    assert [node.role for node in answering.nodes()] == ["user", "assistant"]
    answering.ask("Hello?")
    assert len(answering.nodes()) == 4


def test_with_no_model_the_error_says_what_to_set(chat):
    with pytest.raises(ModelError, match="MOORLINE_MODEL"):
        chat.ask("Hello?")


def test_a_stream_that_is_left_keeps_what_arrived(answering, upstream):
    upstream.script(Reply("one two three four", stall=3))
    with answering.stream("Count") as stream:
        assert [next(stream), next(stream)] == ["one ", "two "]
    assert (stream.reply.content, stream.reply.node.metadata["partial"]) == ("one two ", True)
    retried = answering.ask("Count")
    assert retried.node.parent == stream.question.id


def test_a_stream_that_is_never_read_frees_the_session(answering):
    answering.stream("Dropped")
    assert answering.ask("Next").content


def test_turns_from_many_threads_and_engines_queue(open_engine, upstream):
    chats = [open_engine(upstream=upstream.url, model="mock").session("one") for _ in range(2)]
    upstream.default = lambda request: f"re {request.messages[-1]['content']}"
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda number: chats[number % 2].ask(f"q{number}"), range(8)))
    path = [node.content for node in chats[0].path()]
    assert len(path) == 16 and path[1::2] == [f"re {question}" for question in path[::2]]


def test_a_tool_loop_continues_from_the_newest_result(answering, upstream):
    tools = [{"type": "function", "function": {"name": "weather"}}]
    upstream.script(Reply(tool_calls=[call("weather")]), "It rains.")
    (wanted,) = answering.ask("Weather?", tools=tools).tool_calls
    answering.add("tool", "rain", tool_call_id=wanted["id"])
    assert answering.ask(tools=tools).content == "It rains."
    assert [message["role"] for message in upstream.requests[-1].messages] == [
        "user",
        "assistant",
        "tool",
    ]
    assert upstream.requests[-1].body["tools"] == tools


def test_reported_usage_calibrates_the_budget(answering, upstream):
    answering.extend(small_talk(60, each=100))
    question = "And the oven for sourdough bread?"
    before = answering.context(question, budget=800, policy="window").tokens
    for _ in range(4):
        counted = answering.context(question, budget=800, policy="window").tokens
        upstream.script(Reply(usage={"prompt_tokens": 2 * counted}))
        answering.ask(question, budget=800, policy="window")
    assert answering.context(question, budget=800, policy="window").tokens < 0.7 * before


def test_the_models_window_lowers_the_budget_or_names_what_is_too_large(open_engine):
    chat = open_engine(window=2000, reserve=500).session("chat")
    chat.extend(small_talk(200))
    context = chat.context("And then?")
    assert context.trace.budget == int(0.8 * (2000 - 500 - context.trace.fixed))
    with pytest.raises(WindowError, match=r"the system prompt, at 3,00\d"):
        chat.context("Hi", system="word " * 3000)


def test_an_edit_makes_the_answers_that_saw_it_stale(answering):
    first, second = answering.ask("One?"), answering.ask("Two?")
    answering.edit(second.node.parent, "Three?")
    assert [answering.node(reply.id).stale for reply in (first, second)] == [False, True]
    assert answering.prompt(second.id).messages[-1]["content"] == "Two?"


def test_destructive_sql_is_flagged(answering, upstream):
    upstream.script("```sql\nDROP TABLE users;\n```", "SELECT is safe.")
    assert answering.ask("Clean up").hazards and not answering.ask("And this?").hazards


def test_placeholders_go_upstream_and_come_back_as_values(open_engine, upstream):
    chat = open_engine(upstream=upstream.url, model="mock", mask_upstream=True).session("chat")
    upstream.default = lambda request: f"回拨{request.messages[-1]['content'][3:]}"
    assert chat.ask("号码是13812345678").content == "回拨13812345678"
    assert "".join(chat.stream("另一个13912345678")) == "回拨13912345678"
    assert "12345678" not in str([request.body for request in upstream.requests])


def test_captures_are_bounded_and_outcomes_compare_policies(open_engine, upstream):
    engine = open_engine(upstream=upstream.url, model="mock", capture_limit=2)
    chat = engine.session("chat")
    chat.ask("Not captured")
    assert chat.captures() == []
    chat.update(capture=True)
    for policy, resolved in ("default", True), ("window", True), ("window", False):
        chat.rate(chat.ask(f"With {policy}", policy=policy).id, resolved=resolved)
    kept = [capture["request"] for capture in chat.captures()]
    assert kept == [request.body for request in upstream.requests[-2:]]
    assert [(o.policy, o.mean, o.replies) for o in engine.outcomes()] == [
        ("default", 1, 1),
        ("window", 0.5, 2),
    ]


def test_an_archived_session_is_woken_by_a_recorded_hit(open_engine, upstream):
    engine = open_engine(upstream=upstream.url, model="mock")
    old, new = engine.session("old", project="p"), engine.session("new", project="p")
    old.add("user", "The warehouse alarm code is heron.")
    old.update(archived=True)
    preview = new.context("What is the warehouse alarm code?")
    assert "heron" in text(preview) and old.status == "archived"
    assert new.ask("What is the warehouse alarm code?").context.messages == preview.messages
    assert old.status == "active"


def test_a_first_preview_knows_the_models_window(answering, upstream):
    upstream.pages["/v1/models"]["data"][0]["max_model_len"] = 2000
    answering.extend(small_talk(60))
    preview = answering.context("And the oven?")
    assert answering.ask("And the oven?").context.messages == preview.messages
    assert preview.tokens < 2000 < preview.trace.history_tokens


def test_inside_its_own_turn_a_caller_does_not_queue(chat):
    with chat.begin("Weather?") as turn:
        wanted = {"content": None, "tool_calls": [call("weather", id="1")]}
        turn.finish(Completion(wanted, finish_reason="tool_calls"))
        chat.add("tool", "rain", tool_call_id="1")
    assert [node.role for node in chat.path()] == ["user", "assistant", "tool"]


def test_a_stream_that_was_left_open_does_not_take_the_conversation_back(answering, upstream):
    upstream.script(Reply("one two three", stall=3))
    stream = answering.stream("Count")
    next(stream)
    later = answering.ask("Never mind")
    stream.close()
    assert stream.reply.content == "one " and answering.path()[-1].id == later.id


def test_another_model_can_be_named_for_one_turn(answering, upstream):
    answering.ask("One?", model="other"), answering.ask("Two?")
    assert [request.body["model"] for request in upstream.requests] == ["other", "mock"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"params": {"stream": True}}, "cannot set 'stream'"),
        ({"tools": {"type": "function"}}, "tools must be a list"),
        ({"links": [("a", "b", "c")]}, "a pair"),
        ({"system": {"role": "system"}}, "must be a list"),
        ({"focus": 3}, "named by its `id`"),
    ],
)
def test_a_malformed_option_is_named_and_nothing_is_stored(answering, options, cause):
    with pytest.raises(InvalidInputError, match=cause):
        answering.ask("Hello?", **options)
    assert answering.nodes() == []


def test_masked_tool_arguments_stay_json(open_engine):
    chat = open_engine(mask_upstream=True).session("chat")
    chat.add("user", "Look me up")
    given = {"phone": 13812345678, "note": 'say "13912345678"'}
    chat.add("assistant", None, tool_calls=[call("find", given)])
    arguments = json.loads(chat.context().messages[1]["tool_calls"][0]["function"]["arguments"])
    assert arguments["phone"].startswith("[phone:") and arguments["note"].startswith('say "[phone:')
