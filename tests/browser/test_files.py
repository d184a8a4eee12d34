"""Bringing material in, following citations, and taking conversations out."""

import json

from playwright.sync_api import expect

from tests.browser.canvas import talk
from tests.documents.samples import KEPT, LEFT_OUT, PROJECT, write_tree
from tests.formats.samples import zipped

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
    rows = canvas.uploads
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


def texts(chat):
    return {node.title: node.content for node in chat.nodes()}


def test_a_dropped_folder_is_filtered_by_the_server_and_says_what_stayed_out(
    canvas, chat, tmp_path
):
    canvas.open(chat)
    requests = []
    canvas.page.on("request", lambda request: requests.append(request))
    canvas.drop(write_tree(tmp_path / "shop", PROJECT))
    expect(canvas.uploads).to_contain_text("4 documents")
    for path in LEFT_OUT:
        expect(canvas.uploads).to_contain_text(path)
    expect(canvas.uploads).to_contain_text("may hold keys or passwords")
    assert sorted(texts(chat)) == [f"shop/{path}" for path in KEPT]
    # Beside those, the chats and the one secret that only its content gives away.
    assert sum("/api/import?" in request.url for request in requests) == len(KEPT) + 2
    assert not any("left-pad" in (r.post_data or "") for r in requests if "choose" in r.url)


def test_picked_files_are_filtered_too(canvas, chat, tmp_path):
    root = write_tree(tmp_path, PROJECT)
    canvas.open(chat)
    with canvas.page.expect_file_chooser() as chooser:
        canvas.button("Add files").click()
    names = "prod.env", "chats/user.json", "chats/conversations.json", "README.md"
    chooser.value.set_files([root / name for name in names])
    expect(canvas.uploads.nth(3)).to_contain_text("1 document")
    expect(canvas.uploads.nth(0)).to_contain_text("may hold keys or passwords")
    expect(canvas.uploads.nth(1)).to_contain_text("Account details left out")
    assert list(texts(chat)) == ["README.md"]


def test_replacing_is_asked_about_and_can_be_undone(canvas, chat):
    chat.add_document("tides.md", "High at noon.")
    canvas.open(chat)
    canvas.page.evaluate(DROP, {"tides.md": "High at six."})
    expect(canvas.uploads).to_contain_text("A different file with this name is already here")
    canvas.button("Skip").click()
    expect(canvas.uploads).to_contain_text("Not added")
    assert texts(chat) == {"tides.md": "High at noon."}
    canvas.page.evaluate(DROP, {"tides.md": "High at six."})
    canvas.button("Replace").click()
    expect(canvas.uploads.last).to_contain_text("Replaced the earlier document")
    assert texts(chat) == {"tides.md": "High at six."}
    canvas.uploads.get_by_role("button", name="Undo").click()
    expect(canvas.uploads.last).to_contain_text("The earlier document is back")
    assert texts(chat) == {"tides.md": "High at noon."}


def test_folders_and_archives_with_one_name_stay_apart(canvas, chat, tmp_path):
    for home in "ab":
        write_tree(tmp_path / home, {"docs/README.md": f"Folder {home}"})
        files = {"README.md": f"Zip {home}", f"{home}.md": "Only here"}
        (tmp_path / home / "docs.zip").write_bytes(zipped(files))
    canvas.open(chat)
    for number, name in enumerate(["docs", "docs.zip"]):
        canvas.drop(tmp_path / "a" / name)
        expect(canvas.uploads.nth(2 * number)).to_contain_text("document")
        canvas.drop(tmp_path / "b" / name)
        canvas.button("Keep both").click()
        summary = ["1 document", "2 documents"][number]
        expect(canvas.uploads.last.get_by_text(summary, exact=True)).to_be_visible()
    assert {"Folder a", "Folder b", "Zip a", "Zip b"} < set(texts(chat).values())
    assert len(chat.nodes()) == 6
