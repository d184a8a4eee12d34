"""The page, in the words of someone using it."""

from contextlib import contextmanager

from tests.browser.stage import TOKEN


def talk(chat, *texts):
    """Store a conversation in which the user and the assistant take turns."""
    roles = ("user", "assistant")
    return chat.extend({"role": roles[n % 2], "content": text} for n, text in enumerate(texts))


class Canvas:
    def __init__(self, page, address):
        self.page, self.address = page, address
        self.map = page.locator(".map")
        self.thread = page.get_by_role("log")
        self.composer = page.locator("#composer")
        self.selection = page.get_by_role("region", name="Selection")
        self.uploads = page.get_by_role("region", name="Files").get_by_role("listitem")
        self.dialog = page.get_by_role("dialog")
        self.faults = []
        """Script errors, and anything that the page tried to load from elsewhere."""
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: self.faults.append(error.message))
        page.on("request", self._check_origin)

    def _check_origin(self, request):
        if not request.url.startswith((self.address, "data:")):
            self.faults.append(request.url)

    def open(self, chat=None):
        self.page.goto(f"{self.address}/?token={TOKEN}#{chat.id if chat else ''}")
        self.page.locator(".totals").wait_for()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def tab(self, name):
        return self.page.get_by_role("tab", name=name)

    def lane(self, name):
        return self.map.get_by_role("button", name=name, exact=True)

    def card(self, text):
        return self.page.locator(".card", has_text=text)

    def message(self, text):
        return self.page.locator("[data-message]", has_text=text)

    def send(self, text):
        self.composer.fill(text)
        self.composer.press("Enter")

    def edit(self, old, new, action):
        self.message(old).get_by_role("button", name="Edit").click()
        self.thread.get_by_label("Text").fill(new)
        self.button(action).click()

    def answer(self, label, text):
        """Fill in a dialog's field, and submit it."""
        self.dialog.get_by_label(label).fill(text)
        self.dialog.locator("[type=submit]").click()
        self.dialog.wait_for(state="detached")

    def box(self, text):
        return self.card(text).bounding_box()

    def centre(self, element):
        box = element.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def drag(self, element, to):
        x, y = self.centre(element)
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + 4, y + 4)
        self.page.mouse.move(*to, steps=4)
        self.page.mouse.up()

    def drop(self, *paths):
        """Drop files and folders from the disk, as a file manager does."""
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        browser = self.page.context.new_cdp_session(self.page)
        for step in "dragEnter", "dragOver", "drop":
            browser.send(
                "Input.dispatchDragEvent", {"type": step, "x": 700, "y": 400, "data": data}
            )

    def saving(self):
        return self.page.expect_response(lambda response: response.request.method == "PATCH")

    def viewport(self):
        return self.page.locator(".react-flow__viewport").get_attribute("style")

    def lit(self):
        cards = self.page.locator(".card[data-layer]")
        return set(cards.evaluate_all("cards => cards.map(card => card.dataset.node)"))

    def request(self):
        """The messages in the inspector, as they are displayed."""
        return self.page.locator(".request li").evaluate_all(
            """items => items.map(item => (
                {role: item.firstChild.textContent, content: item.lastChild.textContent}))"""
        )

    def go_to(self, chat):
        """Change session within the page, as the session list does."""
        self.page.evaluate("id => { location.hash = id }", chat.id)
        self.page.locator(".top-bar .title", has_text=chat.title).wait_for()

    @contextmanager
    def holding(self, address, method):
        """Such requests reach the server only once the block has ended."""
        held = []

        def hold(route):
            return held.append(route) if route.request.method == method else route.fallback()

        self.page.route(address, hold)
        yield
        self.page.evaluate("0")  # Lets the browser report what it has sent.
        for route in held:
            route.continue_()
        self.page.unroute(address, hold)
