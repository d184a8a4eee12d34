"""Slow or failing requests, hasty fingers, and changes made elsewhere."""

from playwright.sync_api import expect

from tests.browser.canvas import Canvas, talk
from tests.browser.stage import serving


def test_undo_never_reaches_into_a_session_that_was_left(canvas, chat, engine):
    talk(chat, "Alpha")
    other = engine.session("elsewhere", title="Elsewhere")
    talk(other, "Bravo")
    canvas.open(chat)
    with canvas.saving(), canvas.holding("**/nodes", "PATCH"):
        canvas.message("Alpha").get_by_role("button", name="Pin").click()
        canvas.go_to(other)
    with canvas.saving():
        canvas.message("Bravo").get_by_role("button", name="Mute").click()
    canvas.button("Undo").click()
    expect(canvas.button("Redo")).to_be_enabled()
    expect(canvas.button("Undo")).to_be_disabled()
    assert chat.nodes()[0].state == "pinned"


def test_nothing_is_typed_into_the_old_session_while_the_next_one_opens(canvas, chat, engine):
    other = engine.session("slow", title="Slow")
    canvas.open(chat)
    canvas.composer.focus()
    with canvas.holding("**/changes?since=0", "GET"):
        with canvas.page.expect_request("**/changes?since=0"):
            canvas.page.evaluate("id => { location.hash = id }", other.id)
        expect(canvas.composer).not_to_be_focused()
    expect(canvas.page).to_have_title("Slow · Moorline")
    expect(canvas.composer).to_be_focused()


def test_deleting_twice_or_in_part_loses_no_text(canvas, chat):
    texts = ["Alpha", "Bravo", "Charlie"]
    nodes = talk(chat, *texts)
    canvas.open(chat)
    canvas.card("Bravo").click()
    with canvas.holding("**/nodes/*", "DELETE"):
        canvas.page.keyboard.press("Delete")
        canvas.page.keyboard.press("Delete")
    expect(canvas.card("Bravo")).to_have_count(0)
    canvas.page.locator(".notice").get_by_role("button", name="Undo").click()

    canvas.card("Bravo").click()
    canvas.card("Charlie").click(modifiers=["Shift"])
    canvas.page.route(f"**/nodes/{nodes[2].id}", lambda route: route.abort())
    canvas.page.keyboard.press("Delete")
    expect(canvas.page.get_by_role("alert")).to_contain_text("cannot be reached")
    assert [node.content for node in chat.nodes()] == texts


def test_an_undo_that_did_not_reach_the_server_can_be_tried_again(canvas, chat):
    talk(chat, "Alpha", "Bravo")
    canvas.open(chat)
    canvas.card("Bravo").click()
    canvas.page.keyboard.press("Delete")
    expect(canvas.card("Bravo")).to_have_count(0)
    canvas.page.route("**/restore", lambda route: route.abort(), times=1)
    canvas.page.keyboard.press("Control+z")
    expect(canvas.page.get_by_role("alert")).to_contain_text("cannot be reached")
    canvas.page.keyboard.press("Control+z")
    expect(canvas.card("Bravo")).to_be_visible()


def test_pressing_twice_asks_once_and_adds_once(canvas, chat, upstream):
    talk(chat, "Name a colour.", "Red.")
    canvas.open(chat)
    with canvas.holding("**/regenerate", "POST"):
        canvas.button("Regenerate").dblclick()
    expect(canvas.message("scripted reply")).to_be_visible()
    canvas.map.get_by_role("button", name="Add").click()
    canvas.page.get_by_role("menuitem", name="Note").click()
    canvas.dialog.get_by_label("Text").fill("Once")
    with canvas.holding("**/nodes", "POST"):
        canvas.page.keyboard.press("Control+Enter")
        canvas.page.keyboard.press("Control+Enter")
    canvas.dialog.wait_for(state="detached")
    canvas.map.get_by_role("button", name="Undo").click()
    expect(canvas.button("Redo")).to_be_enabled()
    assert (len(upstream.requests), len(chat.nodes())) == (1, 3)


def test_an_edit_in_progress_outlives_a_click_on_the_map_and_a_change_of_language(canvas, chat):
    talk(chat, "Alpha", "Bravo", "Charlie", "Delta")
    canvas.open(chat)
    canvas.message("Charlie").get_by_role("button", name="Edit").click()
    canvas.thread.get_by_label("Text").fill("Half a thought")
    canvas.card("Alpha").click()
    canvas.button("Show what followed").click()
    canvas.button("中文").click()
    expect(canvas.thread.get_by_label("内容")).to_have_value("Half a thought")


def test_enter_in_search_opens_a_hit_for_the_words_just_typed(canvas, chat):
    talk(chat, "Alpha", "Bravo", "Charlie", "Delta")
    canvas.open(chat)
    canvas.page.keyboard.press("/")
    canvas.dialog.get_by_role("searchbox").fill("alpha")
    expect(canvas.dialog.locator("mark")).to_have_text("Alpha")
    with canvas.holding("**/search?*", "GET"):
        canvas.dialog.get_by_role("searchbox").fill("charlie")
        canvas.page.keyboard.press("Enter")
    expect(canvas.page.locator(".selected .card")).to_contain_text("Charlie")


def test_an_empty_page_opens_the_first_conversation_to_arrive(browser, tmp_path):
    with serving(tmp_path / "store.db", embedder="none") as address, browser.new_page() as page:
        Canvas(page, address).open()
        sessions = f"{address}/api/sessions"
        for session in page.request.get(sessions).json()["items"]:
            assert page.request.delete(
                f"{sessions}/{session['id']}", headers={"Origin": address}
            ).ok
        expect(page.get_by_text("No conversations yet")).to_be_visible()
        page.request.post(sessions, data={"title": "Arrived"}, headers={"Origin": address})
        expect(page).to_have_title("Arrived · Moorline")
