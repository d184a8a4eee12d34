"""Bringing material in, following citations, and taking conversations out."""

import json

from playwright.sync_api import expect

from tests.browser.canvas import talk

DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const name in files) dataTransfer.items.add(new File([files[name]], name));
    window.dispatchEvent(new DragEvent("drop", {dataTransfer}));
}"""


def handbook():
    sections = [
        f"## Berth {n}\n\n" + f"Berth {n} takes boats of any length. " * 30 for n in range(40)
    ]
    sections[25] = (
        "## Fuel 🙂\n\nDiesel is sold at the south pontoon until dusk. " + "Mind the step. " * 40
    )
    return "# Harbour handbook 🙂\n\n" + "\n\n".join(sections)


def test_dropped_files_each_get_a_report_and_chats_are_offered_a_project(canvas, chat, engine):
    messages = [
        {"role": "user", "content": "Imported hello"},
        {"role": "assistant", "content": "Hi"},
    ]
    lines = json.dumps({"messages": messages}) + "\n" + '{"messages": []}\n'
    canvas.open(chat)
    canvas.page.evaluate(
        DROP, {"cut.pdf": "%PDF-1.7 ", "tides.md": "# Tides", "chats.jsonl": lines}
    )
    rows = canvas.page.get_by_role("region", name="Files").get_by_role("listitem")
    expect(rows.nth(0).get_by_role("alert")).to_contain_text("cut.pdf")
    expect(rows.nth(1)).to_contain_text("1 document")
    expect(rows.nth(2)).to_contain_text("1 conversation · 2 messages")
    expect(rows.nth(2)).to_contain_text("1 skipped")
    expect(canvas.card("tides.md")).to_be_in_viewport(ratio=1)

    canvas.button("Choose a project").click()
    canvas.answer("Project", "harbour")
    assert [s.title for s in engine.sessions() if s.info.project == "harbour"] == ["Imported hello"]


def test_a_citation_leads_to_its_passage(canvas, chat, upstream):
    chat.add_document("handbook.md", handbook())
    question = "Where is diesel sold?"
    items = chat.context(question, budget=1500).trace.items
    number = max(items, key=lambda item: (item.included, item.score or 0)).citation
    upstream.script(f"At the south pontoon [{number}], not at pier [77].")
    chat.ask(question, budget=1500)
    canvas.open(chat)
    expect(canvas.thread.locator(".citation")).to_have_text([str(number)])
    canvas.button(f"Source {number}").click()
    passage = canvas.page.locator(".reader mark", has_text="Diesel is sold")
    expect(passage).to_be_in_viewport()
    [(start, end)] = next(item.spans for item in items if item.citation == number)
    assert passage.text_content() == handbook()[start:end]
    expect(canvas.page.locator(".selected .card")).to_contain_text("handbook.md")


def test_coverage_of_a_whole_document_is_stated(canvas, chat):
    chat.add_document("handbook.md", handbook())
    canvas.open(chat)
    canvas.page.get_by_role("slider", name="Budget").fill("10")
    canvas.composer.fill("Summarise this document.")
    expect(canvas.page.locator(".composer")).to_contain_text("% of it is shown")
    canvas.card("handbook.md").click()
    canvas.button("Read").click()
    expect(canvas.page.locator(".coverage")).to_contain_text("The next message carries")


def test_one_thread_or_every_branch_is_exported(canvas, chat):
    question, _ = talk(chat, "Name a knot.", "Bowline.")
    chat.add("assistant", "Clove hitch.", parent=question.id)
    canvas.open(chat)

    def exported(choice):
        canvas.button("Export").click()
        with canvas.page.expect_download() as download:
            canvas.page.get_by_role("menuitem", name=choice, exact=True).click()
        return download.value.path().read_text(encoding="utf-8")

    thread, whole = exported("Markdown"), exported("Moorline JSON (lossless)")
    assert ("Clove hitch." in thread, "Bowline." in thread) == (True, False)
    assert ("Clove hitch." in whole, "Bowline." in whole) == (True, True)


def test_files_go_into_a_knowledge_base_that_the_session_then_reads(canvas, chat):
    canvas.open(chat)
    canvas.button("Add").click()
    canvas.page.get_by_role("menuitem", name="knowledge base").click()
    with canvas.page.expect_file_chooser() as chooser:
        canvas.answer("Name", "wiki")
    text = b"Diesel is sold at the south pontoon."
    chooser.value.set_files({"name": "fuel.txt", "mimeType": "text/plain", "buffer": text})
    expect(canvas.page.get_by_role("region", name="Files")).to_contain_text("1 document")
    canvas.composer.fill("Where is diesel sold?")
    canvas.tab("Prompt").click()
    canvas.page.get_by_role("region", name="Recall").get_by_text("fuel.txt").click()
    expect(canvas.page.locator(".reader")).to_contain_text("south pontoon")
    assert not chat.nodes()
