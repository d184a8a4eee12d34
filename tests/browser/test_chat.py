"""The panel as a chat app."""

import pytest
from playwright.sync_api import expect

from tests.browser.canvas import talk
from tests.upstream import Reply


def test_an_answer_streams_into_the_thread_and_onto_the_map(canvas, chat, upstream):
    upstream.script("Porto lies on the Douro.")
    canvas.open(chat)
    canvas.send("Which river runs through Porto?")
    expect(canvas.message("on the Douro")).to_be_visible()
    expect(canvas.card("on the Douro")).to_be_visible()
    expect(canvas.composer).to_have_value("")
    assert [node.role for node in chat.path()] == ["user", "assistant"]


@pytest.mark.parametrize("browser_kind", ["chrome", "safari"])
def test_enter_that_confirms_an_input_method_does_not_send(canvas, chat, upstream, browser_kind):
    canvas.open(chat)
    canvas.composer.focus()
    devtools = canvas.page.context.new_cdp_session(canvas.page)
    devtools.send(
        "Input.imeSetComposition", {"text": "bushu", "selectionStart": 5, "selectionEnd": 5}
    )
    if browser_kind == "safari":  # There the composition has ended, and only the key code tells.
        devtools.send("Input.insertText", {"text": "部署"})
    code = 229 if browser_kind == "safari" else 13
    enter = {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": code}
    devtools.send("Input.dispatchKeyEvent", enter)
    if browser_kind == "chrome":
        devtools.send("Input.insertText", {"text": "部署"})
    expect(canvas.composer).to_have_value("部署")
    canvas.composer.press("Enter")
    expect(canvas.message("scripted reply")).to_be_visible()
    assert [request.messages[-1]["content"] for request in upstream.requests] == ["部署"]


def test_an_answer_survives_a_reload_and_can_be_stopped(canvas, chat, upstream):
    upstream.script(Reply("one two three four five six", stall=4))
    canvas.open(chat)
    canvas.send("Count to six.")
    expect(canvas.thread).to_contain_text("one two three")
    canvas.page.reload()
    expect(canvas.thread).to_contain_text("one two three")
    canvas.button("Stop").click()
    expect(canvas.message("one two three")).to_contain_text("Stopped before the end")
    assert chat.path()[-1].metadata["partial"]
    assert upstream.disconnected.wait(5)


def test_a_failed_call_keeps_the_question_and_can_be_retried(canvas, chat, upstream):
    upstream.script(Reply(status=400, error="The model is asleep"), "Awake now.")
    canvas.open(chat)
    canvas.send("Anyone there?")
    expect(canvas.thread).to_contain_text("The model is asleep")
    canvas.button("Try again").click()
    expect(canvas.message("Awake now")).to_be_visible()
    assert [node.content for node in chat.nodes()] == ["Anyone there?", "Awake now."]


def test_regenerating_and_editing_make_forks_in_lanes_of_their_own(canvas, chat, upstream):
    talk(chat, "Name a colour.", "Red.")
    upstream.script("Blue.", "Oak.")
    canvas.open(chat)
    canvas.button("Regenerate").click()
    expect(canvas.message("Blue.")).to_contain_text("2/2")
    canvas.button("Previous version").click()
    expect(canvas.message("Red.")).to_contain_text("1/2")

    canvas.edit("Name a colour.", "Name a tree.", "Send as a branch")
    expect(canvas.message("Oak.")).to_be_visible()
    assert upstream.requests[-1].messages == [{"role": "user", "content": "Name a tree."}]
    assert len({canvas.box(text)["x"] for text in ("Red.", "Blue.", "Oak.")}) == 3


def test_asking_from_an_earlier_card_leaves_out_what_followed(canvas, chat, upstream):
    talk(chat, "First question", "First answer", "Second question", "Second answer")
    canvas.open(chat)
    canvas.card("First question").click()
    expect(canvas.thread).not_to_contain_text("Second question")
    canvas.send("A side question")
    expect(canvas.message("scripted reply")).to_be_visible()
    sent = [message["content"] for message in upstream.requests[-1].messages]
    assert sent == ["First question", "First answer", "A side question"]

    branch = canvas.page.locator(".lane header", has_text="A side question")
    branch.hover()
    branch.get_by_role("button", name="Rename").click()
    canvas.answer("Name", "Detour")
    crumbs = canvas.page.get_by_role("navigation", name="Branches").get_by_role("button")
    expect(crumbs.last).to_have_text("Detour")
    crumbs.first.click()
    expect(canvas.message("Second answer")).to_be_visible()


def test_editing_in_place_marks_later_answers_stale(canvas, chat):
    chat.ask("The table seats four.")
    canvas.open(chat)
    canvas.edit("The table seats four.", "The table seats six.", "Save in place")
    expect(canvas.message("scripted reply")).to_contain_text("Stale")
    expect(canvas.card("scripted reply")).to_contain_text("Stale")


def test_an_edit_never_overwrites_one_made_elsewhere(canvas, chat):
    [question] = talk(chat, "Original")
    canvas.open(chat)
    canvas.message("Original").get_by_role("button", name="Edit").click()
    canvas.thread.get_by_label("Text").fill("Mine")
    chat.edit(question.id, "Theirs")
    canvas.button("Save in place").click()
    expect(canvas.page.get_by_role("alert")).to_contain_text("version")
    expect(canvas.thread.get_by_label("Text")).to_have_value("Mine")
    assert chat.node(question.id).content == "Theirs"


def test_markdown_maths_and_prices(canvas, chat):
    answer = (
        "**粗体。**后面 costs $5 and $10, or 5$ and 10$. Inline \\(a^2\\) and $b_1$.\n\n"
        "\\[\nE = mc^2\n\\]\n\n| k | v |\n|---|---|\n| 1 | 2 |\n\n"
        "```python\ndef f(): return '$x$ \\(y\\)'\n```"
    )
    talk(chat, "Show me", answer)
    canvas.open(chat)
    message = canvas.message("粗体")
    expect(message.locator("strong")).to_have_text("粗体。")
    expect(message).to_contain_text("costs $5 and $10, or 5$ and 10$.")
    expect(message.locator(".katex annotation")).to_have_text(["a^2", "b_1", "E = mc^2"])
    expect(message.locator(".katex-display")).to_have_count(1)
    expect(message.get_by_role("cell")).to_have_text(["1", "2"])
    expect(message.locator(".hljs-string")).to_have_text("'$x$ \\(y\\)'")


def test_text_cannot_run_script_or_load_images(canvas, chat, upstream):
    markup = (
        "<script>window.ran = 1</script>\n\n"
        f"<img src='{upstream.url}/a.png' onerror='window.ran = 1'>\n\n"
        f"![a chart]({upstream.url}/b.png) [a link](javascript:window.ran=1)"
    )
    talk(chat, markup, markup)
    chat.update(title=markup[:40])
    canvas.open(chat)
    expect(canvas.thread.get_by_role("link", name="a chart")).to_have_count(2)
    canvas.thread.get_by_text("a link", exact=True).last.click()
    expect(canvas.thread).to_contain_text("<script>")
    assert canvas.page.evaluate("window.ran") is None
    assert canvas.page.locator("main img").count() == 0
    assert not [path for path in upstream.lookups if path.endswith(".png")]


def test_code_and_arithmetic_are_not_taken_for_markup(canvas, chat):
    code = "Title\n~~~~~~\n```\nsed 's/\\(a\\)/$b$/'"
    chat.add("code", code)
    answer = "**Yes**, `a || b`.[^1]\n\n- [x] done\n\n````\n\\(x\\)\n````\n\n[^1]: Mostly."
    question = "Is 2**3 | x**5 odd, or a*b*c, or f[0](x)?"
    talk(chat, question, answer)
    canvas.open(chat)
    expect(canvas.card("Yes")).to_contain_text("Yes, a || b.")
    expect(canvas.thread.locator("pre")).to_have_text("\\(x\\)")
    expect(canvas.card("odd")).to_contain_text(question)
    expect(canvas.message("odd")).to_contain_text(question)
    assert canvas.thread.get_by_role("checkbox").bounding_box()["width"] < 20
    assert canvas.thread.get_by_role("link").count() == 0
    canvas.card("Title").click()
    assert canvas.page.locator(".reader pre").text_content() == f"{code}\n"


def test_metadata_of_an_odd_shape_costs_only_styling(canvas, chat):
    chat.add("user", "Alpha")
    chat.add("assistant", "Bravo", metadata={"hazards": "none"})
    canvas.open(chat)
    expect(canvas.message("Bravo").locator(".body.verbatim")).to_be_visible()


def test_text_too_long_or_too_deep_to_parse_is_shown_as_it_is(canvas, chat):
    talk(chat, "word " * 13_000 + "omega", "- " * 20_000 + "deep")
    canvas.open(chat)
    expect(canvas.message("deep").locator(".verbatim")).to_be_visible()
    canvas.button("Show more").click()
    expect(canvas.thread).to_contain_text("omega")


def test_destructive_commands_are_flagged(canvas, chat, upstream):
    upstream.script("```sql\nDELETE FROM orders;\n```")
    chat.ask("How do I start over?")
    canvas.open(chat)
    expect(canvas.thread.get_by_role("note")).to_contain_text(
        "Deletes every row DELETE FROM orders"
    )
    expect(canvas.card("DELETE FROM")).to_contain_text("Risky")


def test_a_prompt_that_the_model_server_cut_short_is_flagged(canvas, chat, upstream):
    talk(chat, "rope and sail " * 1500, "Noted.")
    upstream.script(Reply(usage={"prompt_tokens": 2048, "completion_tokens": 5}))
    canvas.open(chat)
    canvas.send("What did I say?")
    expect(canvas.message("scripted reply")).to_contain_text("read only part of the prompt")


def test_earlier_messages_appear_without_losing_the_place(canvas, chat):
    talk(chat, *(f"Message {number}." for number in range(80)))
    canvas.open(chat)
    canvas.button("64 earlier messages").click()
    expect(canvas.message("Message 32.")).to_be_attached()
    expect(canvas.message("Message 64.")).to_be_in_viewport()


def test_streaming_does_not_take_the_scroll_back(canvas, chat, upstream):
    talk(chat, *(f"Message {number}" for number in range(20)))
    upstream.script(Reply("line\n\n" * 30 + "The end.", delay=0.015))
    canvas.open(chat)
    canvas.send("Go on at length.")
    expect(canvas.thread).to_contain_text("line")
    canvas.thread.hover()
    canvas.page.mouse.wheel(0, -5000)
    expect(canvas.message("The end.")).to_be_attached()
    expect(canvas.message("Message 0")).to_be_in_viewport()
    canvas.button("Scroll to the end").click()
    expect(canvas.thread.get_by_text("The end.")).to_be_in_viewport()


def test_a_passage_can_be_quoted_and_the_draft_outlives_a_reload(canvas, chat):
    talk(chat, "Any advice?", "Moor early.")
    canvas.open(chat)
    canvas.thread.locator(".prose p:not(.verbatim)", has_text="Moor early.").select_text()
    canvas.button("Quote").click()
    canvas.page.reload()
    expect(canvas.composer).to_have_value("> Moor early.\n\n")
