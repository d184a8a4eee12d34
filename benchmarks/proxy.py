"""Measures the proxy over real HTTP: `python -m benchmarks.proxy DATA [PART...]`.

DATA holds recall/longmemeval.jsonl.gz and agents/*.jsonl.gz. The server runs in a process of its
own with the default settings. The upstream is scripted, so no figure here is about answers.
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
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import httpx2

from moorline import Engine
from moorline.graph.messages import Message, text_of
from moorline.store.store import Store
from moorline.text.sizes import message_tokens
from moorline.text.tokens import o200k
from tests.upstream import Reply, Request, Upstream

TOKEN = "benchmark"
CACHED_PRICE = 0.1
_SERVE = "from moorline.cli import main; main()"


@dataclass
class Bench:
    data: Path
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

    def settle(self) -> None:
        """Wait for background work, which has caught up by the time a person has read a reply."""
        while any(job.due <= time.time() for job in _store(self.db).jobs.pending(1)):
            time.sleep(0.05)

    def cases(self, pattern: str) -> Iterator[dict[str, Any]]:
        for file in sorted(self.data.glob(pattern)):
            with gzip.open(file, "rt", encoding="utf-8") as lines:
                yield from map(json.loads, lines)

    def histories(self) -> Iterator[list[Message]]:
        """As whole exchanges, and as a chat client would send them."""
        for case in self.cases("recall/longmemeval.jsonl.gz"):
            turns = [{"role": t["role"], "content": t["content"]} for t in case["history"]]
            pairs = pairwise(turns)
            whole = (p for p in pairs if (p[0]["role"], p[1]["role"]) == ("user", "assistant"))
            yield [turn for pair in whole for turn in pair]

    def long_history(self, length: int) -> list[Message]:
        return [turn for history in self.histories() for turn in history][:length]


@cache
def _store(db: Path) -> Store:
    return Store(db)


@contextmanager
def running(data: Path) -> Iterator[Bench]:
    with tempfile.TemporaryDirectory() as folder, Upstream(window=128_000) as upstream:
        db = Path(folder, "proxy.db")
        options = ["--db", str(db), "--port", "0", "--upstream", upstream.url]
        environment = os.environ | {"MOORLINE_TOKEN": TOKEN, "OPENAI_API_KEY": ""}
        command = [sys.executable, "-c", _SERVE, "serve", *options]
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                url = next(
                    m[0]
                    for line in server.stdout or ()
                    if (m := re.search(r"http://[\d.:]+", line))
                )
                headers = {"Authorization": f"Bearer {TOKEN}"}
                with httpx2.Client(
                    base_url=url, headers=headers, timeout=600, trust_env=False
                ) as http:
                    bench = Bench(data, db, upstream, http)
                    bench.ask(
                        [{"role": "user", "content": "Load the embedder."}]
                    ).raise_for_status()
                    bench.settle()
                    yield bench
            finally:
                server.terminate()


def _until_upstream(bench: Bench, url: str, messages: list[Message], reply: Message) -> float:
    """Seconds from sending a request until the upstream has read it."""
    arrivals = []
    bench.answer_with(reply)
    scripted = bench.upstream.default

    def arrive(_: Request) -> Reply:
        arrivals.append(time.perf_counter())
        return scripted

    bench.upstream.default = arrive
    body = json.dumps({"model": "mock", "messages": messages}).encode()
    began = time.perf_counter()
    response = bench.http.post(f"{url}/chat/completions", content=body).raise_for_status()
    assert "x-moorline-fallback" not in response.headers
    return arrivals[0] - began


def added_time(bench: Bench) -> None:
    history = bench.long_history(1002)
    first = _until_upstream(bench, "/v1", history[:1001], history[1001])
    print(f"1,000 unseen messages: {first:.2f} s (target 2)")
    history = history[400:]  # Another chat, which begins elsewhere.
    history[0] = {"role": "user", "content": "Let us begin again."}
    _until_upstream(bench, "/v1", history[:451], history[451])
    bench.settle()
    through, direct = [], []
    for end in range(453, 553, 2):
        through.append(1000 * _until_upstream(bench, "/v1", history[:end], history[end]))
        direct.append(
            1000 * _until_upstream(bench, bench.upstream.url, history[:end], history[end])
        )
        bench.settle()
    print(
        f"About 500 resent: p50 {statistics.median(through):.1f} ms (target 25), "
        f"p95 {statistics.quantiles(through, n=20)[-1]:.1f} ms (target 50); "
        f"with no proxy, p50 {statistics.median(direct):.1f} ms"
    )


def agents(bench: Bench) -> None:
    requests = rejected = fallbacks = before = after = 0
    for run in bench.cases("agents/*.jsonl.gz"):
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


def cache_cost(bench: Bench) -> None:
    history = next(bench.histories())
    full = [history[:end] for end in range(1, len(history), 2)]
    bench.upstream.requests.clear()
    for messages in full:
        bench.answer_with(history[len(messages)])
        bench.ask(messages).raise_for_status()
        bench.settle()
    sent = [request.messages for request in bench.upstream.requests]
    print(
        f"Cache: {len(full)} turns cost {_cost(sent):,.0f} against {_cost(full):,.0f} for full "
        f"histories, or {_cost(sent) / _cost(full):.0%} (target 50%)"
    )


def concurrency(bench: Bench, clients: int = 50, turns: int = 30) -> None:
    """All share a key, open alike and get the same replies. Only a secret tells them apart."""
    filler = [turn["content"] for turn in bench.long_history(2 * turns)[::2]]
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


PARTS: dict[str, Callable[[Bench], None]] = {
    "time": added_time,
    "agents": agents,
    "cache": cache_cost,
    "clients": concurrency,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"there is no part {min(unknown)!r}")
    for part in arguments.parts or PARTS:
        with running(arguments.data) as started:
            PARTS[part](started)
