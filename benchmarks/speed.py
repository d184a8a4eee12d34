"""Times each feature through the library, the CLI and the REST API, on sessions of several sizes.

uv run python -m benchmarks.speed [TURNS ...]
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import httpx2

from benchmarks.histories import Rehearsed, history, questions
from benchmarks.tables import figure, milliseconds, p50_p95, print_table
from moorline import Engine

SIZES = (100, 600, 10_000, 100_000)
BUDGET = 2000
Row = tuple[str, str]


def once(call) -> float:
    return milliseconds(lambda _: call(), [None])[0]


def library(db: Path, turns: int, asked: Iterator[str]) -> Iterator[Row]:
    embedder, messages = Rehearsed(), history(turns)
    with Engine(db, embedder=embedder, background=False) as engine:
        chat = engine.session("chat")
        taken = once(lambda: chat.extend(messages))
        yield "`extend()`, turns a second", figure(1000 * turns / taken)
        engine.wait()
    with Engine(db, background=False) as engine:
        engine.session("other").extend(messages[:99])
        engine.session("other").context(next(asked), budget=200)
        chat = engine.session("chat")

        def context(question: str) -> object:
            return chat.context(question, budget=BUDGET)

        def some(count: int) -> list[str]:
            return [next(asked) for _ in range(count)]

        def paced() -> str:
            """After a pause the processor's caches are cold, as they are in a real chat."""
            return p50_p95(
                [milliseconds(context, [q])[0] for q in some(100) if not time.sleep(0.03)]
            )

        yield "first `context()` on a stored session", figure(once(lambda: context(next(asked))))
        yield "`context()`", p50_p95(milliseconds(context, some(200)))
        yield "`context()`, default budget", p50_p95(milliseconds(chat.context, some(100)))
        yield "`context()`, same question again", p50_p95(milliseconds(context, some(1) * 50))
        yield "`drift()`", p50_p95(milliseconds(chat.drift, some(50)))
        yield "`search()`", p50_p95(milliseconds(chat.search, [q[5:12] for q in some(20)]))
        yield "`context()`, 30 ms apart", paced()
        with Engine(db, cache_mb=4096) as busy:
            chat = busy.session("chat")
            context(next(asked))
            unseen = [m | {"content": f"{time.time()} {m['content']}"} for m in history(3000)]
            busy.session("busy").extend(unseen)
            time.sleep(2)
            yield "the same, during background work", paced()
            busy.delete(busy.session("busy"))
        chat, added = engine.session("chat"), []
        taken = milliseconds(lambda text: added.append(chat.add("user", text)), some(100))
        yield "`add()`, durable", p50_p95(taken)
        yield "`delete()`", p50_p95(milliseconds(chat.delete, [node.id for node in added[:10]]))
        engine.wait()


def command_line(db: Path, turns: int, asked: Iterator[str]) -> Iterator[Row]:
    def run(*arguments: object) -> str:
        command = [sys.executable, "-m", "moorline", *map(str, arguments)]
        return figure(once(lambda: subprocess.run(command, check=True, capture_output=True)))

    file, fresh = db.with_name("messages.json"), db.with_name("fresh.db")
    file.write_text(json.dumps(history(turns)))
    yield "`moorline --help`", run("--help")
    yield "`moorline import`", run("import", file, "--db", fresh)
    yield "`moorline context`, cold", run("context", next(asked), "--session", "chat", "--db", db)
    yield "`moorline export`", run("export", "--session", "chat", "--db", db)


def rest(db: Path, turns: int, asked: Iterator[str]) -> Iterator[Row]:
    command = [sys.executable, "-m", "moorline", "serve", "--db", str(db), "--port", "0"]
    settings = os.environ | {"MOORLINE_TOKEN": "a-token-for-this-benchmark"}
    with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(filter(None, (re.search(r"http://[^/]+", ln) for ln in server.stdout)))[
                0
            ]
            headers = {"Authorization": f"Bearer {settings['MOORLINE_TOKEN']}"}
            client = httpx2.Client(base_url=f"{address}/api", headers=headers, timeout=120)
            listed = client.get("/sessions").json()["items"]
            chat = next(f"/sessions/{item['id']}" for item in listed if item["name"] == "chat")

            def post(path: str, **body: object) -> None:
                client.post(chat + path, json=body).raise_for_status()

            def context(text: str) -> None:
                post("/context", text=text, budget=BUDGET)

            context(next(asked))
            some = [next(asked) for _ in range(100)]
            yield "REST context preview", p50_p95(milliseconds(context, some))
            whole = once(lambda: client.get(f"{chat}/changes?since=0").raise_for_status())
            yield "REST whole canvas", figure(whole)
            added = milliseconds(lambda text: post("/nodes", role="user", content=text), some[:50])
            yield "REST add a message", p50_p95(added)
            status = Path(f"/proc/{server.pid}/status").read_text()
            yield "server, MB resident", figure(int(re.search(r"VmRSS:\s+(\d+)", status)[1]) / 1024)
        finally:
            server.terminate()


def knowledge_base(db: Path, passages: int) -> str:
    """Its documents recur under other names, as the turns of a long history do."""
    texts = [message["content"] for message in history(2000)]
    documents = ["\n\n".join(texts[start : start + 200]) for start in range(0, len(texts), 200)]
    embedder = Rehearsed()
    with Engine(db, embedder=embedder, background=False) as engine:
        base, held = engine.knowledge("base"), 0
        while held < passages:
            held += len(base.add_document(f"{held}.md", documents[held % len(documents)]).passages)
        engine.wait()
        chat, embedder.timed = engine.session("reader", knowledge="base"), True
        return p50_p95(milliseconds(chat.context, questions(101))[1:])


def main() -> None:
    sizes = [int(argument) for argument in sys.argv[1:]] or SIZES
    rows = defaultdict(list)
    for turns in sizes:
        asked = iter(questions(1000))
        with tempfile.TemporaryDirectory() as folder:
            for door in library, command_line, rest:
                for name, value in door(Path(folder, "chat.db"), turns, asked):
                    print(f"{turns:,} turns, {name}: {value}", file=sys.stderr)
                    rows[name].append(value)
    print_table(["ms; pairs are p50 / p95", *(f"{turns:,} turns" for turns in sizes)], rows)
    with tempfile.TemporaryDirectory() as folder:
        print("`context()` on 50,000 passages:", knowledge_base(Path(folder, "base.db"), 50_000))


if __name__ == "__main__":
    main()
