import gc
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from copy import deepcopy

import pytest

from moorline import Completion, InvalidInputError, Request
from moorline.assemble.assembly import assemble
from moorline.store.replica import Replica
from moorline.turn import exchange, gather
from moorline.turn.locate import unstored
from tests.prompts import small_talk, text
from tests.turn.clients.client import Client, assistant, user
from tests.upstream import call, vector

TOOLS = [{"type": "function", "function": {"name": "read", "parameters": {"type": "object"}}}]


def test_assembly_needs_no_store_and_no_embedder_and_changes_nothing(open_engine, monkeypatch):
    embedded = []
    engine = open_engine(embedder=lambda texts: embedded.extend(texts) or list(map(vector, texts)))
    engine.knowledge("manual").add_document("oven.md", "The oven takes ten minutes to heat.")
    chat = engine.session("chat", knowledge="manual")
    chat.extend(small_talk(40))
    notes = chat.add("doc", "\n\n".join(f"Part {n} on the oven. " * 30 for n in range(30)))
    engine.wait()
    asked = [user("How long does the oven take to heat?")]
    request = Request(
        session=chat.info, messages=asked, budget=900, links=[(notes.id, "references")]
    )
    with gather.gathering(engine.runtime, request, unstored(engine.runtime, request)) as gatherer:
        inputs = gatherer.gather(), gatherer.budget, gatherer.meter
    expected = chat.context(asked[0], budget=900, links=notes.id)
    engine.close()
    monkeypatch.setattr(Replica, "read", None)
    monkeypatch.setattr(Replica, "index", None)
    embedded.clear()

    first, second = assemble(*inputs), assemble(*inputs)
    assert first.messages == second.messages == expected.messages
    assert first.trace.to_dict() == second.trace.to_dict()
    assert {"linked", "recall", "window"} <= first.trace.layers.keys()
    assert not embedded


@pytest.mark.parametrize(("retriever", "looks"), [(None, 1), (lambda _: ["A snippet."], 2)])
def test_a_prompt_is_gathered_and_assembled_once(open_engine, monkeypatch, retriever, looks):
    steps, gathering = [], gather.gathering

    @contextmanager
    def counted(*arguments):
        steps.append("look")
        with gathering(*arguments) as gatherer:
            yield gatherer

    for module in gather, exchange:
        monkeypatch.setattr(module, "gathering", counted)
    monkeypatch.setattr(exchange, "assemble", lambda *a: steps.append("assemble") or assemble(*a))
    chat = open_engine(retriever=retriever).session("chat")
    chat.extend(small_talk(40))
    chat.begin("And what about that one?", budget=300).close()
    assert steps == ["look"] * looks + ["assemble"]


def test_a_preview_of_a_retry_is_its_prompt(chat):
    with chat.begin("Count to ten") as cut_off:
        cut_off.finish(Completion(assistant("One, two")))
    preview = chat.context("Count to ten")
    with chat.begin("Count to ten") as retry:
        assert retry.question.id == cut_off.question.id
        assert preview.messages == retry.context.messages == [user("Count to ten")]


def test_a_deleted_question_is_new_from_an_application_and_held_back_from_a_client(engine):
    client = Client(engine, name="chat", only_new=True)
    client.send([user("Open the vault")], reply=None)
    (chat := client.session).delete(client.node("Open the vault"))
    assert "vault" not in text(client.send([user("Open the vault")], reply=None))
    assert "vault" in text(chat.context("Open the vault"))


def test_the_same_words_from_another_speaker_are_no_retry(chat):
    for name in "ann", "bob":
        chat.begin(user("Yes") | {"name": name}).close()
    assert [node.name for node in chat.path()] == ["ann", "bob"]


def test_a_turn_lasts_until_its_block_ends(chat, open_engine):
    other = open_engine().session("chat")
    with ThreadPoolExecutor(1) as threads:
        with chat.begin("What is on page 1?") as turn:
            turn.finish(
                Completion(assistant(None) | {"tool_calls": [call("read")]}, None, None, "stop")
            )
            queued = threads.submit(other.add, "user", "Meanwhile")
            assert not wait([queued], timeout=0.3).done
            chat.add("tool", "A title.", tool_call_id="call_1")
        queued.result()
    assert [node.role for node in chat.path()] == ["user", "assistant", "tool", "user"]


def test_a_clients_exchange_that_is_left_unfinished_can_be_retried(engine):
    request = Request(messages=[user("Hello")])
    for _ in range(2):
        with pytest.raises(ConnectionError), engine.begin(request):
            raise ConnectionError
    assert len(engine.sessions()) == 1


def test_bad_arguments_store_nothing_and_block_nothing(answering):
    with pytest.raises(InvalidInputError):
        answering.ask("Hello", snippets=[3])
    assert not answering.nodes()
    with pytest.raises(TypeError):
        answering.stream("Hello", params={"stop": {"a set"}})
    assert answering.ask("Hello").content


def test_a_retriever_is_not_given_what_was_deleted_during_a_rewrite(open_engine, upstream):
    asked = []
    options = {"upstream": upstream.url, "memory_model": "mock"}
    chat = open_engine(retriever=lambda query: asked.append(query) or [], **options).session("chat")
    turns = chat.extend([user("Tell me about the Zanzibar contract"), assistant("Zanzibar, yes.")])
    upstream.default = lambda _: chat.delete(*(node.id for node in turns)) or "{}"
    chat.context("When does it close?")
    assert upstream.requests and asked == ["When does it close?"]


def test_an_agent_keeps_its_pins_and_snippets_as_its_window_fills(open_engine):
    chat = open_engine(window=4000).session("chat")
    chat.pin(chat.add("note", "Never deploy on Fridays. " * 40).id)
    for number in range(20):
        chat.extend([user(f"Step {number}"), assistant("so " * 200)])
        prompt = text(chat.context("Go on", tools=TOOLS, snippets=["The build is green."]))
        assert prompt.count("Fridays") == 40 and "The build is green." in prompt


def test_an_agent_is_given_the_whole_document_that_it_asks_about(open_engine):
    chat = open_engine(window=128_000).session("chat")
    chat.add_document("report.md", "\n\n".join(f"Finding {n}. " + "so " * 90 for n in range(200)))
    prompt = text(chat.context("Summarise the document report.md", tools=TOOLS))
    assert prompt.count("Finding") == 200


def test_a_reply_is_stored_alike_when_assembly_failed(engine):
    client = Client(engine, window=10)
    failed = client.begin([user("Far too long for this model. " * 20)])
    assert failed.failure.code == "window_too_small" and not failed.is_assembled
    failed.finish(Completion(assistant("`DROP TABLE users;`"), {"prompt_tokens": 9}, "m", "stop"))
    reply = client.session.path()[-1]
    assert reply.metadata["hazards"] and reply.metadata["usage"] and reply.firsthand


def test_the_library_masks_the_fields_that_the_proxy_does(open_engine, upstream):
    chat = open_engine(upstream=upstream.url, model="mock", mask_upstream=True).session("chat")
    params = {"user": "13912345678", "temperature": 0}
    chat.ask("My number is 13812345678", params=(given := deepcopy(params)))
    assert "12345678" not in str(upstream.requests[-1].body)
    assert given == params


def test_tools_mark_an_agent_unless_a_budget_or_policy_is_chosen(open_engine):
    chat = open_engine(policy={"reminder": "Be brief."}).session("chat")
    chat.extend(small_talk(400))
    whole = chat.context("Go on", tools=TOOLS)
    assert whole.tokens > whole.trace.history_tokens > 8000 and "Be brief." in text(whole)
    for chosen in {"budget": 8000}, {"policy": "default"}:
        assert chat.context("Go on", tools=TOOLS, **chosen).tokens < 8100


def test_an_agent_is_not_given_more_stored_history_than_models_take(chat):
    chat.extend([each for n in range(80) for each in (user(f"{n}?"), assistant("so " * 2000))])
    assert 40_000 < chat.context("Go on", tools=TOOLS).tokens < 128_000


def test_the_hosts_garbage_collector_is_left_alone(open_engine, monkeypatch):
    open_engine().session("chat", project="p").extend(small_talk(5))
    monkeypatch.setattr(gc, "disable", lambda: pytest.fail("the collector was turned off"))
    other = open_engine().session("other", project="p")
    assert "starter" in text(other.context("What about the sourdough starter?"))
