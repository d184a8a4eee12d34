"""Editing on the map, and finding one's way in a long conversation."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.browser.canvas import Canvas, talk


def links(chat):
    edges = [edge for edge in chat.edges() if edge.relation not in ("derived_from", "supersedes")]
    return [(edge.source, edge.relation, edge.target) for edge in edges]


def test_material_is_added_edited_and_tagged(canvas, chat):
    canvas.open(chat)
    for kind in ("Note", "Code", "Document", "Decision"):
        canvas.button("Add").click()
        canvas.page.get_by_role("menuitem", name=kind).click()
        canvas.answer("Text", f"Body of the {kind}")
        expect(canvas.card(f"Body of the {kind}")).to_be_attached()
    canvas.card("Body of the Note").dblclick()
    canvas.dialog.get_by_label("Text").press("Backspace")  # It must not reach the map.
    canvas.answer("Tags", "boats，港口")
    expect(canvas.card("#boats")).to_contain_text("#港口")
    assert [node.kind for node in chat.nodes()] == ["note", "code", "doc", "decision"]

    canvas.button("Undo").click()
    expect(canvas.card("Body of the Note")).not_to_contain_text("#")
    canvas.button("Undo").click()
    expect(canvas.card("Body of the Decision")).to_have_count(0)
    canvas.button("Redo").click()
    expect(canvas.card("Body of the Decision")).to_be_attached()


def test_undo_restores_a_deleted_node_with_its_text_and_links(canvas, chat):
    question, _ = talk(chat, "Where do we moor?", "At the north quay.")
    note = chat.add("note", "Long note. " * 40, tags=["quay"], links=[question.id])
    canvas.open(chat)
    canvas.card("Long note").click()
    canvas.page.keyboard.press("Delete")
    expect(canvas.card("Long note")).to_have_count(0)
    assert not links(chat)

    canvas.page.keyboard.press("Control+z")
    expect(canvas.card("Long note")).to_be_visible()
    assert (chat.node(note.id).content, chat.node(note.id).tags) == (note.content, ("quay",))
    assert links(chat) == [(note.id, "references", question.id)]
    canvas.page.keyboard.press("Control+Shift+z")
    expect(canvas.card("Long note")).to_have_count(0)


def test_a_link_is_drawn_with_a_relation_and_removed(canvas, chat):
    first, second = chat.add("code", "print(TIDE)"), chat.add("note", "TIDE is in metres")
    canvas.open(chat)
    canvas.card("print").hover()
    handle = canvas.card("print").locator(".react-flow__handle")
    canvas.drag(handle, to=canvas.centre(canvas.card("in metres")))
    canvas.dialog.get_by_label("depends on").check()
    canvas.dialog.get_by_role("button", name="Link").click()
    expect(canvas.page.locator(".wires .link")).to_have_count(1)
    assert links(chat) == [(first.id, "depends_on", second.id)]

    canvas.card("print").click()
    canvas.button("Remove the link").click()
    expect(canvas.page.locator(".wires .link")).to_have_count(0)
    assert not links(chat)


def test_what_the_user_placed_and_the_viewport_never_move(canvas, chat):
    _, answer = talk(chat, "First question", "First answer")
    canvas.open(chat)
    x, y = canvas.centre(canvas.card("First answer"))
    with canvas.saving():
        canvas.drag(canvas.card("First answer"), to=(x + 30, y + 90))
    placed, viewport = canvas.box("First answer"), canvas.viewport()
    assert chat.node(answer.id).position

    talk(chat, *(f"Later message {number}" for number in range(6)))
    expect(canvas.card("Later message 5")).to_be_attached()
    assert (canvas.box("First answer"), canvas.viewport()) == (placed, viewport)
    boxes = [card.bounding_box() for card in canvas.page.locator(".card").all()]
    for a, b in combinations(sorted(boxes, key=lambda box: box["y"]), 2):
        assert a["y"] + a["height"] <= b["y"]

    with canvas.saving():
        canvas.button("Tidy").click()
    assert chat.node(answer.id).position is None
    canvas.button("Undo").click()
    expect(canvas.button("Tidy")).to_be_enabled()
    assert canvas.box("First answer") == placed


def test_a_note_dropped_into_a_lane_joins_that_topic(canvas, chat):
    first, _ = talk(chat, "About sails", "Sails it is.")
    chat.new_topic()
    second, _ = talk(chat, "About engines", "Engines it is.")
    note = chat.add("note", "Check the oil")
    canvas.open(chat)
    for text, opening in ("Sails it is", first), ("Engines it is", second):
        x, y = canvas.centre(canvas.card(text))
        with canvas.page.expect_response(lambda r: "/edges" in r.url and r.status == 201):
            canvas.drag(canvas.card("Check the oil"), to=(x, y + 55))
        assert links(chat) == [(note.id, "related", opening.id)]
        expect(canvas.page.locator(".wires .link")).to_have_count(1)


def test_several_turns_are_picked_into_a_new_topic(canvas, chat):
    nodes = talk(chat, "Alpha", "Bravo", "Charlie", "Delta", "Echo", "Foxtrot")
    canvas.open(chat)
    canvas.card("Foxtrot").click()
    canvas.card("Bravo").click(modifiers=["Shift"])
    expect(canvas.selection).to_contain_text("2 selected")
    canvas.button("New topic from these").click()
    canvas.send("Compare them.")
    expect(canvas.message("scripted reply")).to_be_visible()
    question = chat.path()[-2]
    assert question.shift.topic == question.id
    assert {target for *_, target in links(chat)} == {nodes[1].id, nodes[5].id}


def test_the_map_can_be_worked_by_keyboard(canvas, chat):
    nodes = talk(chat, "Alpha", "Bravo", "Charlie", "Delta")
    canvas.open(chat)
    for key in ("ArrowUp", "ArrowUp", "ArrowUp"):
        canvas.page.keyboard.press(key)
    with canvas.saving():
        canvas.page.keyboard.press("p")
    assert chat.node(nodes[1].id).state == "pinned"
    canvas.page.keyboard.press("c")
    expect(canvas.composer).to_be_focused()


def long_conversation(chat):
    for topic in range(12):
        chat.new_topic()
        texts = [f"Topic {topic} message {number}." for number in range(60)]
        if topic == 1:
            texts[20] = "我们周五部署到生产环境"
        chat.edit(talk(chat, *texts)[0].id, title=f"Subject {topic}")


def test_search_reveals_a_hit_inside_a_folded_topic(canvas, chat):
    long_conversation(chat)
    canvas.open(chat)
    expect(canvas.lane("Subject 1")).to_have_attribute("aria-expanded", "false")
    canvas.page.keyboard.press("/")
    canvas.dialog.get_by_role("searchbox").fill("部署")
    canvas.dialog.get_by_role("listitem").click()
    expect(canvas.card("部署")).to_be_in_viewport()
    expect(canvas.message("部署")).to_be_in_viewport()


def test_outline_folds_zoom_and_the_way_back(canvas, chat):
    long_conversation(chat)
    canvas.open(chat)
    canvas.page.get_by_role("button", name="44 messages").first.wait_for()
    canvas.button("Sessions").click()
    canvas.tab("Outline").click()
    canvas.page.get_by_role("list", name="Outline").get_by_text("Subject 3").click()
    expect(canvas.card("Topic 3 message 0.")).to_be_in_viewport()

    canvas.button("Unfold all").click()
    canvas.button("Fit the map").click()
    expect(canvas.map).to_have_attribute("data-detail", "far")
    canvas.button("Clear the selection").click()
    expect(canvas.page.locator(".card")).to_have_count(0)
    canvas.map.hover()
    canvas.page.mouse.wheel(0, 5000)
    expect(canvas.page.get_by_role("img", name="Minimap")).to_be_visible()
    canvas.button("Show where I am").click()
    expect(canvas.card("Topic 3 message 1.")).to_be_in_viewport()


def test_a_pinch_zooms_the_map_and_never_the_page(canvas, chat):
    talk(chat, "Alpha", "Bravo")
    canvas.open(chat)
    devtools, zoom = canvas.page.context.new_cdp_session(canvas.page), canvas.map.locator(".zoom")
    expect(zoom).to_have_text("100%")
    # A trackpad's pinch arrives as the wheel with Ctrl held.
    pinch = {"scaleFactor": 1.25, "gestureSourceType": "mouse"}
    for over, reached in (
        (canvas.map.get_by_role("toolbar"), "125%"),
        (canvas.card("Bravo"), "156%"),
    ):
        x, y = canvas.centre(over)
        devtools.send("Input.synthesizePinchGesture", {"x": x, "y": y, **pinch})
        expect(zoom).to_have_text(reached)
    assert canvas.centre(canvas.card("Bravo")) == pytest.approx((x, y), abs=2)
    assert canvas.page.evaluate("visualViewport.scale") == 1


def test_two_fingers_zoom_the_map_on_a_phone(browser, address, chat):
    talk(chat, "Alpha", "Bravo")
    phone = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
    with browser.new_page(**phone) as page:
        canvas = Canvas(page, address)
        canvas.open(chat)
        width, devtools = canvas.box("Bravo")["width"], page.context.new_cdp_session(page)
        for kind, spread in ("touchStart", 40), ("touchMove", 50), ("touchMove", 60):
            points = [{"x": 180 + side * spread, "y": 255} for side in (-1, 1)]
            devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        expect(canvas.map.locator(".zoom")).to_have_text("150%")
        assert canvas.box("Bravo")["width"] > 1.4 * width
        assert page.evaluate("visualViewport.scale") == 1

        expect(canvas.button("Shortcuts")).to_be_in_viewport(ratio=1)
        canvas.button("Sessions").tap()
        page.get_by_role("link", name=chat.title).tap()
        expect(page.get_by_role("navigation", name="Sessions")).to_have_count(0)


def test_material_shows_while_any_lane_it_belongs_to_is_open(canvas, chat):
    first, _ = talk(chat, "About sails", "Sails it is.")
    chat.new_topic()
    second, _ = talk(chat, "About engines", "Engines it is.")
    chat.add("note", "Shared budget", links=[first.id, second.id])
    canvas.open(chat)
    lanes = canvas.map.get_by_role("button", expanded=True)
    lanes.first.click()
    expect(canvas.card("About sails")).to_have_count(0)
    expect(canvas.card("Shared budget")).to_be_visible()
    lanes.first.click()
    expect(canvas.card("Shared budget")).to_have_count(0)


def test_a_conversation_with_many_regenerations_stays_one_straight_line(canvas, chat):
    for number in range(3):
        question, _ = talk(chat, f"Question {number}", f"Discarded {number}")
        chat.add("assistant", f"Kept {number}", parent=question.id)
    canvas.open(chat)
    line = ("Question 0", "Kept 0", "Question 1", "Kept 1", "Question 2")
    assert len({canvas.box(text)["x"] for text in line}) == 1
    assert canvas.box("Discarded 0")["x"] > canvas.box("Kept 0")["x"]


def test_a_box_selects_cards_and_they_move_together(canvas, chat):
    nodes = talk(chat, "Alpha", "Bravo", "Charlie", "Delta")
    canvas.open(chat)
    mouse, box = canvas.page.mouse, canvas.box("Bravo")
    canvas.page.keyboard.down("Shift")
    mouse.move(box["x"] - 60, box["y"] + 5)
    mouse.down()
    mouse.move(*canvas.centre(canvas.card("Charlie")), steps=4)
    mouse.up()
    canvas.page.keyboard.up("Shift")
    expect(canvas.selection).to_contain_text("2 selected")
    with canvas.saving():
        canvas.drag(canvas.card("Bravo"), to=(box["x"] + 400, box["y"]))
    assert [bool(chat.node(node.id).position) for node in nodes] == [False, True, True, False]
