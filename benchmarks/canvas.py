"""How the canvas performs in real Chromium against a real server: `python -m benchmarks.canvas`.

Chromium runs without a GPU, at 1920 x 1080, on the same machine as the server.
"""

import argparse
import random
import statistics
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import Literal

from playwright.sync_api import Browser, Page

from moorline import Engine, Session
from tests.browser.stage import TOKEN, chromium, serving

SUBJECTS = {
    "sourdough": "flour starter oven crust hydration proofing rye crumb",
    "PostgreSQL": "index vacuum replica query planner backup partition lock",
    "sailing": "keel mooring tide jib anchor harbour reef chart",
    "taxes": "invoice deduction receipt quarter audit payroll refund ledger",
    "gardening": "compost seedling pruning mulch tomato frost trellis soil",
    "guitar": "chord fret capo tuning scale strumming pickup bridge",
}
TURNS_IN_A_TOPIC = 10
Button = Literal["left", "middle"]

# Usable: cards and the thread's full text are drawn, and the budget bar has its first figures.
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
# From the last key to the first frame after the highlights and the budget bar have changed.
# Where they stay the same, as when the whole conversation fits, it is to the server's reply.
TIME_HIGHLIGHT = """() => { window.highlighted = new Promise(resolve => {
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


def sentence(chance: random.Random, subject: str, words: int) -> str:
    vocabulary = f"{SUBJECTS[subject]} the with before and a needs".split()
    return f"{subject} {' '.join(chance.choices(vocabulary, k=words))} {chance.randrange(10_000)}"


def fill(chat: Session, nodes: int) -> None:
    chance = random.Random(nodes)
    for _ in range(nodes // (2 * TURNS_IN_A_TOPIC)):
        subject = chance.choice(list(SUBJECTS))
        chat.new_topic()
        chat.extend(
            {"role": role, "content": sentence(chance, subject, words)}
            for _ in range(TURNS_IN_A_TOPIC)
            for role, words in (("user", 10), ("assistant", 50))
        )


def p95(values: list[float]) -> float:
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def sweep(page: Page, start: tuple[float, float], step: tuple[int, int], button: Button) -> float:
    """Drag from `start` there and back, one move a frame. Returns the p95 time between frames."""
    page.mouse.move(*start)
    page.mouse.down(button=button)
    page.evaluate(RECORD_FRAMES)
    for distance in 2 * [*range(1, 40), *range(40, 0, -1)]:
        page.mouse.move(start[0] + distance * step[0], start[1] + distance * step[1])
    frames = page.evaluate("window.frameTimes.splice(0)")
    page.evaluate("window.frameTimes = null")
    page.mouse.up(button=button)
    return p95([after - before for before, after in pairwise(frames)])


def highlight_times(page: Page) -> list[float]:
    chance, times = random.Random(0), []
    for subject in 4 * list(SUBJECTS):
        page.evaluate(TIME_HIGHLIGHT)
        page.locator("#composer").fill(f"What about {sentence(chance, subject, 4)}?")
        times.append(page.evaluate("window.highlighted"))
    return times


def measure(browser: Browser, address: str, chat: Session) -> dict[str, float]:
    with browser.new_context(viewport={"width": 1920, "height": 1080}) as tab:
        page = tab.new_page()
        page.goto(f"{address}/?token={TOKEN}#{chat.id}")
        figures = {"open": page.wait_for_function(USABLE).json_value()}
        unfold = page.get_by_role("button", name="Unfold all")
        if unfold.count():
            unfold.click()
        page.wait_for_timeout(1000)
        figures["highlight"] = p95(highlight_times(page))
        area = page.locator(".map").bounding_box()
        assert area
        card = page.locator(".card[data-focus]").bounding_box()
        assert card
        figures["drag"] = sweep(page, (card["x"] + 60, card["y"] + 20), (-3, -6), "left")
        page.get_by_role("button", name="Clear the selection").click()
        # The middle button pans from anywhere, also over a card.
        for name in ("pan", "pan, zoomed out", "pan, whole map"):
            figures[name] = sweep(page, (area["x"] + area["width"] / 2, 150), (6, 20), "middle")
            page.get_by_role("button", name="Zoom out" if name == "pan" else "Fit the map").click()
            page.wait_for_timeout(500)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, nargs="+", default=[100, 500, 2000, 20_000])
    parser.add_argument("--embedder", default="local", help="'none' skips minutes of embedding")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "canvas.db")
        with Engine(db, embedder=options.embedder, background=False) as engine:
            chats = {nodes: engine.session(f"{nodes} nodes") for nodes in options.nodes}
            for nodes, chat in chats.items():
                fill(chat, nodes)
            engine.wait()
        with serving(db, embedder=options.embedder) as address, chromium() as browser:
            rows = {nodes: measure(browser, address, chat) for nodes, chat in chats.items()}
    print("Milliseconds. All but `open` are p95. Each session is opened for the first time.\n")
    names = list(rows[options.nodes[0]])
    print("| nodes |", " | ".join(names), "|\n|" + "--:|" * (len(names) + 1))
    for nodes, figures in rows.items():
        print(f"| {nodes:,} |", " | ".join(f"{figures[name]:,.0f}" for name in names), "|")


if __name__ == "__main__":
    main()
