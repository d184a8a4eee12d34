"""One request gets one prompt, whichever door it comes through."""

import pytest

from tests.prompts import small_talk, text
from tests.server.calls import Canvas, ok
from tests.server.proxy.calls import post
from tests.turn.clients.client import assistant, user
from tests.upstream import DEFAULT_TEXT, Reply, call

OPENING = [user("I am vegetarian, and my number is 13812345678."), assistant("Noted.")]
CHINESE = [user("我对花生过敏，请记住。"), assistant("好的。")] + [
    each
    for day in range(40)
    for each in (user(f"第{day}天去哪里玩？"), assistant("去西湖走走吧。"))
]
TOOLS = [{"type": "function", "function": {"name": "read", "parameters": {"type": "object"}}}]


def run(steps):
    messages = [user("Read every page.")]
    for page in range(steps):
        result = {
            "role": "tool",
            "tool_call_id": "call_1",
            "content": f"page {page} " + "so " * 300,
        }
        messages += [assistant(None) | {"tool_calls": [call("read", {"page": page})]}, result]
    return messages


@pytest.fixture
def doors(start, upstream):
    """What each door sends for a question, each from a session of its own with this history."""

    def prompts(history, question, budget=None, tools=None, limit=None, **settings):
        server, sent = start(**settings), {}
        engine, fields = server.engine, {"tools": tools, "max_tokens": limit}
        fields = {name: value for name, value in fields.items() if value}
        # With no usage reported, one door's answer does not recalibrate the next one's prompt.
        upstream.default = lambda _: Reply(DEFAULT_TEXT, usage={"prompt_tokens": 0})

        def session(name):
            (chat := engine.session(name)).extend(history)
            engine.wait()
            return chat

        def through_proxy(name, messages, **headers):
            session(name)
            headers |= {"X-Moorline-Session": name, "X-Moorline-Budget": str(budget or "")}
            ok(post(server, messages, headers, **fields))
            sent[name] = upstream.requests[-1].messages

        chat = session("library")
        if not limit:
            sent["preview"] = chat.context(question, budget=budget, tools=tools).messages
        chat.ask(question, budget=budget, params=fields)
        sent["library"] = upstream.requests[-1].messages
        if not fields:
            canvas = Canvas(server.http, session("rest").id)
            sent["rest preview"] = canvas.post("/context", text=question, budget=budget)["messages"]
            canvas.answer(question, budget=budget)
            sent["rest"] = upstream.requests[-1].messages
        through_proxy("resent", [*history, user(question)])
        through_proxy("only new", [user(question)], **{"X-Moorline-History": "new"})
        return sent

    return prompts


def the_one(prompts):
    assert prompts == dict.fromkeys(prompts, prompts["library"])
    return text(prompts["library"])


@pytest.mark.parametrize(
    "settings", [{}, {"mask_upstream": True}, {"window": 1500}, {"policy": "retrieval"}], ids=str
)
@pytest.mark.parametrize("budget", [None, 400])
def test_a_long_chat(doors, budget, settings):
    history = [*OPENING, *small_talk(60)]
    prompt = the_one(doors(history, "I am vegetarian, so what is my number?", budget, **settings))
    assert ("13812345678" in prompt) != ("mask_upstream" in settings)


def test_a_short_chat(doors):
    assert the_one(doors(OPENING, "Go on")) == text([*OPENING, user("Go on")])


def test_a_chat_in_chinese(doors):
    assert "花生" in the_one(doors(CHINESE, "我对什么过敏？", budget=300))


def test_a_run_with_tools_stays_whole_past_the_default_budget(doors):
    prompt = the_one(doors([*run(40), assistant("Done.")], "Go on", tools=TOOLS))
    assert all(f"page {page} " in prompt for page in range(40))


@pytest.mark.parametrize(("window", "limit"), [(9000, None), (18_000, 8000)])
def test_a_run_is_shortened_alike_when_the_window_fills(doors, window, limit):
    history = [*run(40), assistant("Done.")]
    prompt = the_one(doors(history, "Go on", tools=TOOLS, limit=limit, window=window))
    assert "Read every page." in prompt and "page 39 " in prompt and "page 0 " not in prompt
