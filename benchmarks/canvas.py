"""Times the canvas in real Chromium against a real server, on sessions of several sizes.

uv run python -m benchmarks.canvas [TURNS ...]
"""

import random
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Literal

from playwright.sync_api import Browser, Page

from benchmarks.histories import history, questions
from benchmarks.tables import figure, p50_p95, print_table
from moorline import Engine, Session
from moorline.graph.node import Shift
from moorline.store.arguments import message_node
from moorline.store.placing import append
from tests.browser.stage import TOKEN, chromium, serving
from tests.upstream import Upstream

SIZES = (100, 2000, 10_000, 100_000)
TURNS_IN_A_TOPIC = 16
RETURN_EVERY = 10
"""One shift in this many goes back to an earlier topic."""
Row = tuple[str, str]

USABLE = """() => ['.card', '.message .prose', '.totals'].every(s => document.querySelector(s))
    && performance.now()"""
RECORD_FRAMES = """() => {
    const frames = window.frameTimes = [];
    const tick = time => {
        frames.push(time);
        if (window.frameTimes === frames) requestAnimationFrame(tick);
    };
    requestAnimationFrame(tick);
}"""
PLACES = """[...document.querySelectorAll('.react-flow__viewport, .react-flow__node')]
    .map(element => element.style.transform)"""
# A height at which a drag would take hold of the map, and not of a button on it.
FREE_HEIGHT = """x => [150, 175, 200, 225, 250].find(
    y => !document.elementFromPoint(x, y).closest('.nopan:not(.react-flow__node), .floating'))"""
# From an event to the end of the first frame that shows what a selector finds.
TIME_UNTIL = """([event, selector]) => { window.timed = new Promise(resolve => {
    addEventListener(event, ({timeStamp}) => {
        const look = () => document.querySelector(selector)
            ? setTimeout(() => resolve(performance.now() - timeStamp))
            : requestAnimationFrame(look);
        requestAnimationFrame(look);
    }, {once: true, capture: true});
}) }"""
# From the last key to the first frame after the highlights and the budget bar have changed.
# Where they stay the same, it is to the server's reply.
TIME_HIGHLIGHT = """() => { window.timed = new Promise(resolve => {
    let typed;
    addEventListener('input', () => { typed = performance.now() }, {once: true});
    new MutationObserver((_, observer) => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - typed)));
    }).observe(document.querySelector('.budget'), {subtree: true, attributes: true});
    new PerformanceObserver((list, observer) => {
        const reply = list.getEntries().find(entry => entry.name.endsWith('/context'));
        if (!reply) return;
        observer.disconnect();
        setTimeout(() => resolve(reply.responseEnd - typed), 500);
    }).observe({type: 'resource'});
}) }"""


def fill(chat: Session, turns: int) -> None:
    """One write, with its topics marked: `new_topic()` and `extend()` for each take minutes."""
    nodes = [message_node(message) for message in history(turns)]
    chance, topics = random.Random(0), []
    for number, start in enumerate(range(0, turns, TURNS_IN_A_TOPIC), 1):
        if number % RETURN_EVERY:
            topics.append(nodes[start].id)
        topic = topics[-1] if number % RETURN_EVERY else chance.choice(topics[:-1])
        nodes[start] = replace(nodes[start], shift=Shift(topic, chosen=True))
    with chat.replica.edit() as editor:
        append(editor, nodes, None, [])


def timed(page: Page) -> float:
    return float(page.evaluate("window.timed"))


def opening(page: Page) -> Iterator[Row]:
    yield "open, cold", figure(page.wait_for_function(USABLE).json_value())
    page.reload()
    yield "open, warm", figure(page.wait_for_function(USABLE).json_value())


def chatting(page: Page) -> Iterator[Row]:
    composer, asked, times = page.locator("#composer"), questions(26), []
    for question in asked[:20]:
        page.evaluate(TIME_HIGHLIGHT)
        composer.fill(question)
        times.append(timed(page))
    yield "highlight after typing", p50_p95(times)

    times = []
    for question in asked[20:]:
        composer.fill(question)
        page.wait_for_timeout(300)
        before = page.locator("[data-message]").last.get_attribute("data-message")
        stored = f"[data-role=assistant][data-message]:last-of-type:not([data-message='{before}'])"
        page.evaluate(TIME_UNTIL, ["keydown", f"{stored} .prose"])
        composer.press("Enter")
        times.append(timed(page))
    yield "send, until the answer is stored and drawn", p50_p95(times)
    page.keyboard.press("Escape")


def searching(page: Page) -> Iterator[Row]:
    """Half of the phrases are in the session, and half are not, which reads all of it."""
    phrases = [message["content"][:12] for message in history(100)[::20]]
    times = []
    for phrase in [*phrases, *(f"{phrase} zeppelin" for phrase in phrases)]:
        page.keyboard.press("/")
        page.evaluate(TIME_UNTIL, ["input", "search :is(li, .hint)"])
        page.get_by_role("searchbox").fill(phrase)
        times.append(timed(page))
        page.get_by_role("dialog").get_by_role("button", name="Close", exact=True).click()
        page.locator("dialog").wait_for(state="detached")
    yield "search", p50_p95(times)


def sweep(page: Page, x: float, y: float, step: int, button: Literal["left", "middle"]) -> str:
    """Drag there and most of the way back, one move a frame. Gives the frame times."""
    before = page.evaluate(PLACES)
    page.mouse.move(x, y)
    page.mouse.down(button=button)
    page.evaluate(RECORD_FRAMES)
    for distance in [*range(1, 40), *range(40, 4, -1)]:
        page.mouse.move(x + distance * step / 3, y + distance * step)
    frames = page.evaluate("window.frameTimes.splice(0)")
    page.evaluate("window.frameTimes = null")
    if page.evaluate(PLACES) == before:
        raise RuntimeError("nothing followed the pointer, so these frames show nothing")
    page.mouse.up(button=button)
    return p50_p95([after - before for before, after in pairwise(frames)])


def moving(page: Page) -> Iterator[Row]:
    def press(name: str) -> None:
        page.locator(".map").get_by_role("button", name=name).click()
        page.wait_for_timeout(600)

    def pan() -> str:
        """The middle button pans from over a card too."""
        return sweep(page, 800, page.evaluate(FREE_HEIGHT, 800), 20, "middle")

    if page.locator(".toolbar").get_by_text("Unfold all").count():
        press("Unfold all")
    page.keyboard.press("ArrowDown")  # Brings the newest card into view.
    page.wait_for_timeout(600)
    card = page.locator(".card[data-focus]").bounding_box()
    assert card
    yield "frame, dragging a card", sweep(page, card["x"] + 60, card["y"] + 20, -6, "left")
    press("Clear the selection")
    yield "frame, panning", pan()
    press("Zoom out")
    yield "frame, panning zoomed out", pan()
    press("Fit the map")
    yield "frame, panning the whole map", pan()


def measure(browser: Browser, link: str) -> Iterator[Row]:
    with browser.new_context(viewport={"width": 1920, "height": 1080}) as tab:
        tab.set_default_timeout(120_000)
        page = tab.new_page()
        page.goto(link)
        for part in opening, chatting, searching, moving:
            yield from part(page)


def main() -> None:
    sizes = [int(argument) for argument in sys.argv[1:]] or SIZES
    rows = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, Upstream() as upstream, chromium() as browser:
        db, ids = Path(folder, "canvas.db"), {}
        with Engine(db, embedder="none", background=False) as engine:
            for turns in (20, *sizes):
                fill(chat := engine.session(f"{turns} turns"), turns)
                ids[turns] = chat.id
        model = {"upstream": upstream.url, "model": "mock"}
        with serving(db, embedder="none", background=False, **model) as address:
            links = {turns: f"{address}/?token={TOKEN}#{id}" for turns, id in ids.items()}
            with browser.new_page() as page:  # The server's own start is not part of an opening.
                page.goto(links[20])
                page.wait_for_function(USABLE)
            for turns in sizes:
                for name, value in measure(browser, links[turns]):
                    print(f"{turns:,} turns, {name}: {value}", file=sys.stderr)
                    rows[name].append(value)
    print_table(["ms; pairs are p50 / p95", *(f"{turns:,} turns" for turns in sizes)], rows)


if __name__ == "__main__":
    main()
