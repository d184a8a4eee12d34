"""What the server says, in the reader's language."""

from playwright.sync_api import expect

from tests.browser.canvas import talk
from tests.formats.samples import zipped
from tests.upstream import Reply


def test_a_model_failure_follows_the_language_and_quotes_the_server(canvas, chat, upstream):
    upstream.script(Reply(status=404, error="model {endpoint} is asleep"))
    canvas.open(chat)
    canvas.send("Anyone there?")
    expect(canvas.thread).to_contain_text("has no model 'mock'")
    canvas.button("中文").click()
    expect(canvas.thread).to_contain_text(
        "没有模型“mock”，请检查模型名称。模型服务返回：model {endpoint} is asleep"
    )


def test_a_recalled_turns_reason_is_translated_and_the_users_words_stay_theirs(canvas, chat):
    talk(chat, "The summary was deleted.", "A pity.", "Parking is free.", "Good.")
    chat.new_topic()
    talk(chat, "How long should bread prove?", "Overnight.")
    canvas.open(chat)
    canvas.button("中文").click()
    canvas.composer.fill("Which summary was deleted?")
    expect(canvas.card("The summary")).to_have_attribute("data-layer", "recall")
    canvas.card("The summary").click()
    expect(canvas.page.locator(".verdict")).to_contain_text("含相同的词：")
    expect(canvas.page.locator(".verdict")).to_contain_text("deleted")


def test_nested_reasons_words_and_unknown_codes(canvas, chat):
    def coded(code, text="", **arguments):
        return {"code": code, "arguments": arguments, "text": text}

    def with_notes(route):
        context = route.fetch().json()
        context["trace"]["note_reasons"] = [
            coded("both", first=coded("past_share", layer="pins"), second=coded("", "plain")),
            coded("marked", status="uncertain"),
            coded("budget_lowered", window=8192),
            coded("from_a_later_release", "something new"),
        ]
        route.fulfill(json=context)

    talk(chat, "Hello.", "Hi.")
    canvas.page.route("**/context", with_notes)
    canvas.open(chat)
    canvas.button("中文").click()
    canvas.tab("提示词").click()
    expect(canvas.page.locator(".callout")).to_contain_text(
        ["超出置顶层的份额；plain", "标记为待确认", "模型 8,192 的上下文窗口", "Something new"]
    )
    canvas.page.unroute_all(behavior="wait")


def test_files_that_fail_or_are_skipped_say_why(canvas, chat, tmp_path):
    (tmp_path / "old.txt").write_bytes("退款".encode("gbk"))
    (tmp_path / "some.zip").write_bytes(zipped({"a.md": "Tides", "b.pdf": "Not one"}))
    canvas.open(chat)
    canvas.button("中文").click()
    canvas.drop(*tmp_path.iterdir())
    uploads = canvas.page.get_by_role("region", name="文件")
    expect(uploads.get_by_role("alert")).to_contain_text("old.txt：不是 UTF-8 文本")
    expect(uploads).to_contain_text("some.zip/b.pdf: 不是 PDF 文件")
