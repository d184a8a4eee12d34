from concurrent.futures import ThreadPoolExecutor

import pytest

from moorline import NotFoundError, Snippet
from tests.prompts import small_talk, text

CLAUSES = {
    "Payment": "Invoices are payable within forty-five days of receipt.",
    "Termination": "Either party may terminate with ninety days of written notice.",
    "Liability": "Liability is capped at the fees paid in the previous year.",
}


def contract(padding=40):
    filler = "The parties acknowledge the schedules and annexes hereto. " * padding
    return "\n\n".join(f"# {name}\n\n{filler}\n\n{rule}" for name, rule in CLAUSES.items())


def test_a_knowledge_base_serves_many_users_with_numbered_passages(engine):
    engine.knowledge("legal").add_document("contract.md", contract())
    one, other = (engine.session("chat", user=user, knowledge="legal") for user in "ab")
    one.add("user", "Our secret notice plan is heron.")
    context = other.context("How much written notice to terminate?", budget=600)
    assert CLAUSES["Termination"] in text(context) and "heron" not in text(context)
    assert any(
        item.source == "contract.md > Termination" and item.citation for item in context.trace.items
    )
    with pytest.raises(NotFoundError, match="no knowledge base 'legal'"):
        engine.session("chat", owner="x", knowledge="legal").context("notice?")


def test_a_mistyped_knowledge_base_is_an_error_and_a_deleted_one_a_note(engine):
    early = engine.session("early", knowledge="handbook")
    handbook = engine.knowledge("handbook")
    handbook.add_document("leave.md", "Annual leave is 25 days.")
    assert "25 days" in text(early.context("How much annual leave?"))
    chat = engine.session("chat", knowledge="handbok")
    with pytest.raises(NotFoundError, match=r"'handbok'\. Did you mean 'handbook'"):
        chat.context("How much annual leave?")
    chat.update(knowledge="handbook")
    engine.delete(handbook)
    for each in chat, early:
        assert "does not exist" in str(each.context("How much annual leave?").trace.notes)


def test_adding_a_file_again_replaces_it_and_no_cached_prompt_is_stale(engine, tmp_path):
    folder, base = tmp_path / "wiki", engine.knowledge("wiki")
    folder.mkdir()
    (folder / "bad.txt").write_bytes(b"\xff\xfe\xfa")
    (folder / "wifi.md").write_text("The office wifi password is heron.")
    chat = engine.session("chat", knowledge="wiki")
    added = base.add_files(folder)
    assert len(added.documents) == 1 and "bad.txt" in added.skipped[0]
    assert "heron" in text(chat.context("What is the wifi password?"))
    version = base.info.version
    assert len(base.add_files(folder).unchanged) == 1 and base.info.version == version
    (folder / "wifi.md").write_text("The office wifi password is otter.")
    base.add_files(folder)
    prompt = text(chat.context("What is the wifi password?"))
    assert "otter" in prompt and "heron" not in prompt and len(base.nodes()) == 1


def test_a_linked_document_past_its_share_gives_its_relevant_passages(chat):
    document = chat.add("doc", contract(200))
    context = chat.context("What is the cap on liability?", links=[document.id], budget=700)
    assert CLAUSES["Liability"] in text(context) and "(excerpt)" in text(context)


@pytest.mark.parametrize("question", ["Summarise this contract", "帮我总结一下这份合同"])
def test_a_whole_document_question_gets_all_of_it_or_says_how_much(open_engine, question):
    chat = open_engine(window=100_000).session("chat")
    chat.add_document("contract.md", contract(400))
    whole = chat.context(question)
    assert whole.tokens > 8000 and all(rule in text(whole) for rule in CLAUSES.values())
    part = chat.context(question, budget=2000)
    assert all(name in text(part) for name in CLAUSES) and "%" in text(part)
    assert "% of it is shown" in part.trace.notes[-1]


def test_a_question_about_one_clause_or_the_chat_is_not_about_the_whole(chat):
    chat.add_document("contract.md", contract(400))
    for question in "Summarise the termination notice period", "Summarise our conversation":
        assert not chat.context(question).trace.notes


def test_snippets_and_a_retriever_are_budgeted_traced_and_cited(open_engine, upstream):
    def retrieve(query):
        return [Snippet(f"Looked up: {query}", title="catalogue"), "filler " * 5000]

    chat = open_engine(retriever=retrieve, upstream=upstream.url, model="mock").session("chat")
    chat.extend(small_talk(3))
    upstream.script("It costs nine [2].")
    reply = chat.ask("Price of the lamp?", snippets=["Lamps are on sale."], budget=500)
    assert "Lamps are on sale." in text(reply.context) and reply.context.trace.left >= 0
    assert [item.source for item in reply.citations] == ["catalogue"]
    assert chat.prompt(reply.id).messages == upstream.requests[-1].messages


@pytest.mark.parametrize(
    ("question", "whole"),
    [
        ("Summarise that", False),
        ("总结一下", False),
        ("Summarise the document for my boss in 200 words", True),
        ("用200字总结这份文件", True),
        ("Translate the whole document into formal French", True),
    ],
)
def test_after_a_long_answer_the_document_has_to_be_meant(chat, question, whole):
    chat.add_document("terms.md", contract())
    chat.add("user", "Tell me about Rome.")
    chat.add("assistant", "Rome was founded long ago. " * 30)
    assert bool(chat.context(question).trace.notes) == whole


def test_among_a_knowledge_bases_documents_one_has_to_be_named(engine):
    for name in "lease.md", "warranty.md":
        engine.knowledge("legal").add_document(name, f"{name}\n\n{contract()}")
    chat = engine.session("chat", knowledge="legal")
    assert not chat.context("Summarise this").trace.notes
    assert "[1] lease.md\n" in text(chat.context("Summarise the lease"))


def test_an_overview_repeats_no_passage_and_leaves_room_for_pins(chat):
    document = chat.add("doc", contract(400))
    pin = chat.add("note", "Answer in French. " * 110, state="pinned")
    trace = chat.context("Summarise this", links=[document.id], budget=1500).trace
    spans = [item.spans for item in trace.items if item.included and item.node == document.id]
    assert len(set(spans)) == len(spans) > 2 and trace.explain(pin.id).spans is None


def test_a_pin_in_a_knowledge_base_leads_every_readers_prompt(open_engine, upstream):
    engine = open_engine(upstream=upstream.url, model="mock")
    base, chat = engine.knowledge("rules"), engine.session("chat", knowledge="rules")
    rule = base.pin(base.add_document("tone.md", "Never promise a refund.").id)
    reply = chat.ask("Hello")
    assert "Never promise a refund." in chat.prompt(reply.id).messages[0]["content"]
    base.reset(rule.id)
    assert "refund" not in text(chat.context("Hello again"))


def test_a_slow_retriever_does_not_hold_up_the_session(open_engine):
    def retrieve(query):
        with ThreadPoolExecutor(1) as elsewhere:
            elsewhere.submit(chat.add, "note", "Written meanwhile.").result(timeout=20)
        return ["Lamps cost nine."]

    chat = open_engine(retriever=retrieve).session("chat", project="shop")
    assert "Lamps cost nine." in text(chat.context("Price of the lamp?"))
    assert [node.content for node in chat.nodes()] == ["Written meanwhile."]
