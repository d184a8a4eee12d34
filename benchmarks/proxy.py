"""Measures the proxy over real HTTP: `python -m benchmarks.proxy [PART...] [--data DATA]`.

Every part but `sizes` needs DATA, which holds recall/longmemeval.jsonl.gz and agents/*.jsonl.gz.
The server runs in a process of its own with the default settings. The upstream is scripted, so no
figure here is about answers.
"""

import argparse
import gzip
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import httpx2

from benchmarks.histories import Rehearsed, history, questions
from benchmarks.tables import figure, p50_p95, print_table
from moorline import Engine
from moorline.store.store import Store
from moorline.text.tokens import o200k
from moorline.wire import Message, message_tokens, text_of
from tests.upstream import Reply, Request, Upstream

TOKEN = "benchmark"
CACHED_PRICE = 0.1
# For each length of history, how many warm requests are timed.
SIZES = {100: 40, 10_000: 40, 100_000: 20}
# Every turn gets its vectors. Reading more than these for facts and topics would take minutes.
NEWEST_READ = 10_000


@dataclass
class Bench:
    db: Path
    upstream: Upstream
    http: httpx2.Client

    def ask(
        self, messages: list[Message], budget: int | None = None, **fields: Any
    ) -> httpx2.Response:
        headers = {} if budget is None else {"X-Moorline-Budget": str(budget)}
        body = {"model": "mock", "messages": messages, **fields}
        return self.http.post("/v1/chat/completions", json=body, headers=headers)

    def answer_with(self, message: Message) -> None:
        # With no usage, since a scripted count would miscalibrate the budget.
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        self.upstream.default = Reply(body={"choices": [choice]})

    def until_upstream(
        self, turns: list[Message], headers: dict[str, str] | None = None, url: str = "/v1"
    ) -> float:
        """Milliseconds until the upstream has read all but the last turn, which is its reply."""
        arrivals = []
        self.answer_with(turns[-1])
        scripted = self.upstream.default

        def arrive(_: Request) -> Reply:
            arrivals.append(time.perf_counter())
            return scripted

        self.upstream.default = arrive
        body = json.dumps({"model": "mock", "messages": turns[:-1]}, ensure_ascii=False).encode()
        began = time.perf_counter()
        response = self.http.post(f"{url}/chat/completions", content=body, headers=headers)
        assert "x-moorline-fallback" not in response.raise_for_status().headers
        assert "x-moorline-side-call" not in response.headers
        self.upstream.requests.clear()
        return 1000 * (arrivals[0] - began)

    def settle(self) -> None:
        """Wait for background work, which has caught up by the time a person has read a reply."""
        while any(job.due <= time.time() for job in _store(self.db).jobs.pending(1)):
            time.sleep(0.05)


@cache
def _store(db: Path) -> Store:
    return Store(db)


@contextmanager
def running(folder: str) -> Iterator[Bench]:
    """A server that has loaded its embedder, and no session."""
    db = Path(folder, "proxy.db")
    with Upstream(window=128_000) as upstream:
        options = ["--db", str(db), "--port", "0", "--upstream", upstream.url]
        environment = os.environ | {"MOORLINE_TOKEN": TOKEN, "OPENAI_API_KEY": ""}
        command = [sys.executable, "-m", "moorline", "serve", *options]
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                links = (re.search(r"http://[\d.:]+", line) for line in server.stdout or ())
                with httpx2.Client(
                    base_url=next(filter(None, links))[0],
                    headers={"Authorization": f"Bearer {TOKEN}"},
                    timeout=600,
                    trust_env=False,
                ) as http:
                    bench = Bench(db, upstream, http)
                    opening = [{"role": "user", "content": "Load the embedder."}]
                    bench.ask(opening).raise_for_status()
                    bench.settle()
                    yield bench
            finally:
                server.terminate()


def _cases(data: Path, pattern: str) -> Iterator[dict[str, Any]]:
    for file in sorted(data.glob(pattern)):
        with gzip.open(file, "rt", encoding="utf-8") as lines:
            yield from map(json.loads, lines)


def _histories(data: Path) -> Iterator[list[Message]]:
    """As whole exchanges, and as a chat client would send them."""
    for case in _cases(data, "recall/longmemeval.jsonl.gz"):
        turns = [{"role": t["role"], "content": t["content"]} for t in case["history"]]
        whole = (
            p for p in pairwise(turns) if (p[0]["role"], p[1]["role"]) == ("user", "assistant")
        )
        yield [turn for pair in whole for turn in pair]


def _long_history(data: Path, length: int) -> list[Message]:
    return [turn for turns in _histories(data) for turn in turns][:length]


def _at_size(folder: str, length: int, repeats: int) -> Iterator[tuple[str, str]]:
    """One chat, which gains a question that was never asked before with each request."""
    turns = [{"role": turn["role"], "content": turn["content"]} for turn in history(length)]
    asked = iter(questions(4 * repeats))

    def go_on(bench: Bench, headers: dict[str, str]) -> float:
        turns.extend([{"role": "user", "content": next(asked)}, turns[len(turns) - length + 1]])
        taken = bench.until_upstream(turns[-2:] if headers else turns, headers)
        bench.settle()
        return taken

    with running(folder) as bench:
        size = len(json.dumps(turns, ensure_ascii=False).encode())
        yield "The whole history's size, MB", f"{size / 2**20:.2f}"
        direct = [bench.until_upstream(turns, url=bench.upstream.url) for _ in range(5)]
        yield "Whole history, with no proxy", figure(statistics.median(direct))
        yield "Whole history, all unseen", figure(bench.until_upstream(turns))
        name = bench.http.get("/api/sessions").json()["items"][0]["name"]
    with Engine(bench.db, embedder=Rehearsed(), background=False) as engine:
        with engine.session(name).replica.edit() as editor:
            start = max(length - NEWEST_READ, 0)
            for mark in "read", "summarised", "topics":
                editor.note_progress(**{mark: max(editor.info.progress.get(mark, 0), start)})
        engine.wait()
    only_new = {"X-Moorline-Session": name, "X-Moorline-History": "new"}
    for label, headers in ("Whole history", {}), ("New message only", only_new):
        with running(folder) as bench:
            yield f"{label}, cold", figure(go_on(bench, headers))
            yield f"{label}, warm", p50_p95([go_on(bench, headers) for _ in range(repeats)])


def sizes() -> None:
    rows = defaultdict(list)
    for length, repeats in SIZES.items():
        with tempfile.TemporaryDirectory() as folder:
            for name, value in _at_size(folder, length, repeats):
                print(f"{length:,} turns, {name}: {value}", file=sys.stderr)
                rows[name].append(value)
    print_table(["ms; pairs are p50 / p95", *(f"{length:,} turns" for length in SIZES)], rows)


def added_time(bench: Bench, data: Path) -> None:
    turns = _long_history(data, 1002)
    print(f"1,000 unseen messages: {bench.until_upstream(turns) / 1000:.2f} s (target 2)")
    turns = turns[400:]  # Another chat, which begins elsewhere.
    turns[0] = {"role": "user", "content": "Let us begin again."}
    bench.until_upstream(turns[:452])
    bench.settle()
    through, direct = [], []
    for end in range(454, 554, 2):
        through.append(bench.until_upstream(turns[:end]))
        direct.append(bench.until_upstream(turns[:end], url=bench.upstream.url))
        bench.settle()
    print(
        f"About 500 resent: p50 {statistics.median(through):.1f} ms (target 25), "
        f"p95 {statistics.quantiles(through, n=20)[-1]:.1f} ms (target 50); "
        f"with no proxy, p50 {statistics.median(direct):.1f} ms"
    )


def agents(bench: Bench, data: Path) -> None:
    requests = rejected = fallbacks = before = after = 0
    for run in _cases(data, "agents/*.jsonl.gz"):
        messages = run["messages"]
        names = {c["function"]["name"] for m in messages for c in m.get("tool_calls") or ()}
        tools = [{"type": "function", "function": {"name": name}} for name in sorted(names)]
        for end, reply in enumerate(messages):
            if reply["role"] == "assistant":
                bench.answer_with(reply)
                response = bench.ask(messages[:end], 500, tools=tools)
                requests += 1
                rejected += response.is_error
                fallbacks += "x-moorline-fallback" in response.headers
                before += int(response.headers["x-moorline-tokens-before"])
                after += int(response.headers["x-moorline-tokens-after"])
        bench.upstream.requests.clear()
    print(
        f"Agent runs at a budget of 500: {requests:,} requests, {rejected} rejected, "
        f"{fallbacks} fell back; {after / before:.0%} of the tokens were sent"
    )


def _cost(prompts: list[list[Message]]) -> float:
    """The messages that repeat the start of the previous prompt are discounted."""
    size = cache(lambda role, text: message_tokens({"role": role, "content": text}, o200k))
    total = 0.0
    for previous, prompt in pairwise([[], *prompts]):
        repeated = True
        for at, message in enumerate(prompt):
            repeated = repeated and previous[at : at + 1] == [message]
            total += size(message["role"], text_of(message)) * (CACHED_PRICE if repeated else 1)
    return total


def cache_cost(bench: Bench, data: Path) -> None:
    turns = next(_histories(data))
    full = [turns[:end] for end in range(1, len(turns), 2)]
    bench.upstream.requests.clear()
    for messages in full:
        bench.answer_with(turns[len(messages)])
        bench.ask(messages).raise_for_status()
        bench.settle()
    sent = [request.messages for request in bench.upstream.requests]
    print(
        f"Cache: {len(full)} turns cost {_cost(sent):,.0f} against {_cost(full):,.0f} for full "
        f"histories, or {_cost(sent) / _cost(full):.0%} (target 50%)"
    )


def concurrency(bench: Bench, data: Path, clients: int = 50, turns: int = 30) -> None:
    """All share a key, open alike and get the same replies. Only a secret tells them apart."""
    filler = [turn["content"] for turn in _long_history(data, 2 * turns)[::2]]
    reply = {"role": "assistant", "content": "I see."}
    bench.upstream.default = reply["content"]
    bench.upstream.requests.clear()

    def talk(number: int) -> tuple[str, list[Message], int]:
        secret, ask = f"My locker code is K{number}Z.", "What is my locker code?"
        messages: list[Message] = []
        errors = 0
        for said in ["Hello", secret, *filler[: turns - 3], ask]:
            messages.append({"role": "user", "content": said})
            response = bench.ask(messages, 500, seed=number, stream=number % 2 == 1)
            errors += response.is_error or "x-moorline-fallback" in response.headers
            messages.append(reply)
        return response.headers["x-moorline-session-id"], messages, errors

    began = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        chats = list(pool.map(talk, range(clients)))
    rate = clients * turns / (time.perf_counter() - began)
    with Engine(bench.db, background=False) as engine:
        differing = sum(
            [node.message for node in engine.open(session).nodes()] != messages
            for session, messages, _ in chats
        )
    leaks = sum(
        bool(set(re.findall(r"K(\d+)Z", json.dumps(r.messages))) - {str(r.body["seed"])})
        for r in bench.upstream.requests
    )
    print(
        f"{clients} clients for {turns} turns: {sum(errors for *_, errors in chats)} errors, "
        f"{differing} sessions unlike their chat, {leaks} prompts with another's secret; "
        f"{rate:.0f} turns a second"
    )


ON_DATA: dict[str, Callable[[Bench, Path], None]] = {
    "time": added_time,
    "agents": agents,
    "cache": cache_cost,
    "clients": concurrency,
}


def main() -> None:
    known = ["sizes", *ON_DATA]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(known)}; by default all")
    parser.add_argument("--data", type=Path)
    arguments = parser.parse_args()
    parts = arguments.parts or known
    if unknown := set(parts) - set(known):
        parser.error(f"there is no part {min(unknown)!r}")
    if not arguments.data and parts != ["sizes"]:
        parser.error("every part but `sizes` needs --data")
    for part in parts:
        if part == "sizes":
            sizes()
            continue
        with tempfile.TemporaryDirectory() as folder, running(folder) as bench:
            ON_DATA[part](bench, arguments.data)


if __name__ == "__main__":
    main()
