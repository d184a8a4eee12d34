"""The session list, the proxy's conversations, and a first run."""

import pytest
from openai import OpenAI
from playwright.sync_api import expect

from tests.browser.canvas import Canvas, talk
from tests.browser.stage import TOKEN, serving
from tests.upstream import Upstream


def test_a_session_is_renamed_filed_archived_and_deleted(canvas, chat, engine):
    talk(chat, "Hello")
    canvas.open(chat)
    canvas.button("Sessions").click()
    sidebar = canvas.page.get_by_role("navigation", name="Sessions")

    def choose(action):
        sidebar.locator("[aria-current=true]").get_by_role("button", name="More").click()
        canvas.page.get_by_role("menuitem", name=action).click()

    choose("Rename")
    canvas.answer("Name", "Spring refit")
    choose("Move to a project")
    canvas.answer("Project", "Boatyard")
    expect(sidebar.get_by_role("region", name="Boatyard")).to_contain_text("Spring refit")
    choose("Archive")
    sidebar.get_by_text("Archived (1)").click()
    assert (chat.title, chat.info.project, chat.info.archived) == ("Spring refit", "Boatyard", True)
    choose("Delete")
    canvas.dialog.get_by_role("button", name="Delete").click()
    expect(canvas.page.locator(".app")).not_to_contain_text("Spring refit")
    assert chat.id not in [session.id for session in engine.sessions()]


def test_a_proxy_conversation_appears_live_and_can_be_steered(canvas, chat, address, upstream):
    history = []

    def say(text):
        history.append({"role": "user", "content": text})
        with OpenAI(base_url=f"{address}/v1", api_key=TOKEN) as client:
            budget = {"X-Moorline-Budget": "200"}
            reply = client.chat.completions.create(
                model="mock", messages=history, extra_headers=budget
            )
        history.append({"role": "assistant", "content": reply.choices[0].message.content})
        return [m["content"] for m in upstream.requests[-1].messages if "Pinned" in m["content"]]

    canvas.open(chat)
    canvas.button("Sessions").click()
    upstream.script("Kestrel flies at dawn.")
    say("Good morning.")
    canvas.page.get_by_role("link", name="Good morning").click()
    expect(canvas.card("Kestrel flies")).to_be_visible()
    for number in range(3):
        pinned = say(f"Loaf {number}: " + "flour water salt " * 20)
    expect(canvas.message("Loaf 2")).to_be_visible()
    assert not pinned

    canvas.card("Kestrel flies").click()
    with canvas.saving():
        canvas.selection.get_by_role("button", name="Pin").click()
    assert "Kestrel" in say("And how much flour for rolls?")[0]


def test_without_a_token_the_page_asks_for_one(canvas):
    canvas.page.goto(canvas.address)
    canvas.page.get_by_label("Access token").fill(TOKEN)
    canvas.button("Sign in").click()
    expect(canvas.composer).to_be_visible()


def test_every_control_has_a_name_and_the_theme_is_remembered(canvas, chat):
    talk(chat, "Hello", "Hello to you.")
    canvas.open(chat)
    canvas.button("Sessions").click()
    canvas.card("Hello to you").click()
    tree = canvas.page.context.new_cdp_session(canvas.page).send("Accessibility.getFullAXTree")
    roles = ("button", "textbox", "slider", "link", "tab")
    controls = [node for node in tree["nodes"] if node.get("role", {}).get("value") in roles]
    assert len(controls) > 30
    assert all(control["name"]["value"] for control in controls)

    canvas.button("Theme").click()
    canvas.page.get_by_role("menuitem", name="Dark").click()
    canvas.page.reload()
    expect(canvas.page.locator("html")).to_have_css("background-color", "rgb(22, 21, 19)")


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("first-run") / "store.db", embedder="none") as address:
        yield address


@pytest.mark.parametrize(
    ("locale", "suggestion", "recalled", "reason"),
    [
        ("en-GB", "Which index", "It filters by customer", "Shares words"),
        ("zh-CN", "订单表", "这个页面按顾客筛选", "含相同的词"),
    ],
)
def test_a_first_run_opens_on_an_example(browser, first_run, locale, suggestion, recalled, reason):
    with browser.new_context(locale=locale, viewport={"width": 1920, "height": 1080}) as tab:
        canvas = Canvas(tab.new_page(), first_run)
        canvas.open()
        expect(canvas.thread.locator(".citation")).to_have_count(1)
        canvas.page.locator(".offer").get_by_role("button", name=suggestion).click()
        expect(canvas.card(recalled)).to_have_attribute("data-layer", "recall")
        canvas.card(recalled).click()
        expect(canvas.page.locator(".verdict")).to_contain_text(reason)
        assert not canvas.faults


def test_a_model_is_connected_from_the_page_and_its_key_never_comes_back(browser, first_run):
    key = "the-key-of-the-upstream"
    with Upstream(key=key) as upstream, browser.new_context() as tab:
        canvas = Canvas(tab.new_page(), first_run)
        canvas.open()
        canvas.send("Is anyone there?")
        canvas.dialog.get_by_label("Endpoint").fill(upstream.url)
        canvas.button("Test the connection").click()
        expect(canvas.dialog.get_by_role("status")).to_have_attribute("data-tone", "danger")
        canvas.dialog.get_by_label("API key").fill(key)
        canvas.button("Test the connection").click()
        expect(canvas.dialog.get_by_label("Model")).to_have_value("mock")
        canvas.button("Save").click()
        expect(canvas.button("mock")).to_be_visible()

        canvas.composer.press("Enter")  # The question has waited in the box.
        expect(canvas.message("scripted reply")).to_be_visible()
        assert upstream.requests[-1].headers["authorization"] == f"Bearer {key}"
        with canvas.page.expect_response("**/api/settings") as settings:
            canvas.page.reload()
        assert settings.value.json()["has_key"]
        assert key not in settings.value.text()
