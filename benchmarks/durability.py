"""Kills processes at work, and checks that nothing acknowledged is lost.

    python -m benchmarks.durability kill [--rounds 200] [--postgresql]
    python -m benchmarks.durability servers [--sessions 200] [--turns 6] [--embedder local]

Each makes its own store, and starts its own PostgreSQL, which waits for the disk. The model is
scripted and answers at once, so the times are Moorline's own.
"""

import argparse
import http.client
import itertools
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from moorline import Engine
from moorline.wire import Message
from tests import crashes
from tests.postgres import Postgres
from tests.prompts import small_talk
from tests.upstream import Request, Upstream

TOKEN = KEY = "benchmark"
_MARK = re.compile(r"S(\d+)T\d+")


def kill(rounds: int, postgresql: bool) -> None:
    with ExitStack() as cleanup:
        os.environ["XDG_DATA_HOME"] = folder = cleanup.enter_context(tempfile.TemporaryDirectory())
        db = str(Path(folder, "killed.db"))
        if postgresql:
            db = cleanup.enter_context(Postgres(durable=True)).new_database()
        done = {}
        for seed, name in zip(range(rounds), itertools.cycle(crashes.ACTIVITIES)):
            done[seed] = name, crashes.crash(db, name, seed)
        crashes.check(db, done)
    for activity in crashes.ACTIVITIES:
        counts = [len(acknowledged) for name, acknowledged in done.values() if name == activity]
        print(f"{activity}: {len(counts)} kills, {sum(counts):,} acknowledgements, none lost")


@dataclass
class Server:
    process: subprocess.Popen[str]
    port: int


@contextmanager
def serving(db: str, upstream: str, embedder: str) -> Iterator[Server]:
    env = {k: v for k, v in os.environ.items() if not k.startswith(("MOORLINE_", "OPENAI_"))}
    env |= {"MOORLINE_TOKEN": TOKEN, "MOORLINE_KEY": KEY, "MOORLINE_EMBEDDER": embedder}
    options = ["--db", db, "--port", "0", "--host", "127.0.0.1", "--upstream", upstream]
    command = [sys.executable, "-m", "moorline", "serve", *options]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            links = (re.search(r"http://127.0.0.1:(\d+)", line) for line in process.stdout or ())
            yield Server(process, int(next(filter(None, links))[1]))
        finally:
            process.terminate()


def answer(request: Request) -> str:
    *_, mark = _MARK.finditer(request.messages[-1]["content"])
    return f"Noted, {mark[0]}."


@dataclass
class Client:
    """One chat, which resends its history each turn. Half name their session, and half stream."""

    number: int
    messages: list[Message] = field(default_factory=list)
    sessions: set[str] = field(default_factory=set)
    turns: list[tuple[float, float]] = field(default_factory=list)
    """When each began and ended."""
    retried: list[int] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def named(self) -> bool:
        return self.number % 2 == 1

    def ask(self, servers: list[Server]) -> None:
        turn, began = len(self.turns), time.perf_counter()
        mark = f"S{self.number}T{turn}"
        question = small_talk(1, self.number + turn)[0]["content"]
        self.messages.append({"role": "user", "content": f"{question} ({mark})"})
        first = (self.number + turn) % len(servers)
        try:
            self._post(servers[first])
        except (OSError, http.client.HTTPException):
            self.retried.append(turn)  # as a load balancer would
            self._post(servers[first - 1])
        self.messages.append({"role": "assistant", "content": f"Noted, {mark}."})
        self.turns.append((began, time.perf_counter()))

    def _post(self, server: Server) -> None:
        if server.process.returncode is not None:
            raise ConnectionError  # Its port may be someone else's by now.
        stream, headers = self.number % 4 > 1, {"Authorization": f"Bearer {TOKEN}"}
        if self.named:
            headers["X-Moorline-Session"] = f"chat-{self.number}"
        body = {"model": "mock", "messages": self.messages, "stream": stream, "seed": self.number}
        with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=120)) as link:
            link.request("POST", "/v1/chat/completions", json.dumps(body), headers)
            response = link.getresponse()
            text = response.read().decode()
        fault = text if response.status != 200 else response.getheader("X-Moorline-Fallback")
        if fault or not (session := response.getheader("X-Moorline-Session-Id")):
            self.errors.append(fault or "no session")
        else:
            self.sessions.add(session)


def servers(sessions: int, turns: int, embedder: str) -> None:
    clients = [Client(number) for number in range(sessions)]
    with ExitStack() as cleanup:
        db = cleanup.enter_context(Postgres(durable=True)).new_database()
        upstream = cleanup.enter_context(Upstream(window=128_000, default=answer))
        pair = [cleanup.enter_context(serving(db, upstream.url, embedder)) for _ in range(2)]
        warm_up = Client(sessions)
        for _ in range(4):
            warm_up.ask(pair)
        answered, halfway = itertools.count(1), threading.Event()

        def talk(client: Client) -> None:
            for _ in range(turns):
                client.ask(pair)
                if next(answered) == sessions * turns // 2:
                    halfway.set()

        began = time.perf_counter()
        with ThreadPoolExecutor(sessions) as pool:
            talks = pool.map(talk, clients)
            halfway.wait(600)
            pair[0].process.kill()
            pair[0].process.wait()
            killed = time.perf_counter()
            list(talks)
        ended = time.perf_counter()
        with Engine(db, key=KEY, embedder="none", background=False) as engine:
            stored = {
                session.id: [node.message for node in session.nodes() if node.kind == "message"]
                for session in engine.sessions()
            }
    timed = [turn for client in clients for turn in client.turns]
    _report("Two servers", [(a, b) for a, b in timed if b <= killed], killed - began)
    _report("After the kill", [(a, b) for a, b in timed if b > killed], ended - killed)
    _verify([*clients, warm_up], stored, upstream.requests)


def _report(label: str, turns: list[tuple[float, float]], seconds: float) -> None:
    times = [end - start for start, end in turns]
    print(
        f"{label}: {len(turns):,} turns, {len(turns) / seconds:.0f} a second; "
        f"p50 {statistics.median(times):.2f} s, p95 {statistics.quantiles(times, n=20)[-1]:.2f} s"
    )


def _verify(
    clients: list[Client], stored: dict[str, list[Message]], requests: list[Request]
) -> None:
    def marked(messages: list[Message]) -> set[int]:
        return set(map(int, _MARK.findall(json.dumps(messages))))

    # With no name and no history, a first message sent again is like anyone's new chat.
    told = {session for client in clients for session in client.sessions}
    openings = [c.messages[:n] for c in clients if 0 in c.retried and not c.named for n in (1, 2)]
    stranded = {key for key, chat in stored.items() if key not in told and chat in openings}
    stored = {key: chat for key, chat in stored.items() if key not in stranded}
    everything = Counter((m["role"], m.get("content")) for chat in stored.values() for m in chat)
    said = [(m["role"], m["content"]) for client in clients for m in client.messages]
    faults = {
        "errors": sum(len(client.errors) for client in clients),
        "lost": sum(message not in everything for message in said),
        "duplicated": sum(everything[message] > 1 for message in said),
        "split or out of order": sum(
            [stored[session] for session in client.sessions] != [client.messages]
            for client in clients
        ),
        "crossed in the store": sum(len(marked(chat)) > 1 for chat in stored.values()),
        "crossed in a prompt": sum(marked(r.messages) != {r.body["seed"]} for r in requests),
    }
    print(f"{sum(len(client.retried) for client in clients):,} turns went on to the other server")
    print(f"{len(stranded)} unacknowledged first messages were left in a session of their own")
    print(", ".join(f"{count} {name}" for name, count in faults.items()))
    for error in {error for client in clients for error in client.errors}:
        print(error)
    if any(faults.values()):
        sys.exit(1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(required=True)
    (killing := parts.add_parser("kill")).set_defaults(run=kill)
    killing.add_argument("--rounds", type=int, default=200)
    killing.add_argument("--postgresql", action="store_true")
    (pair := parts.add_parser("servers")).set_defaults(run=servers)
    pair.add_argument("--sessions", type=int, default=200)
    pair.add_argument("--turns", type=int, default=6)
    pair.add_argument("--embedder", default="local")
    arguments = vars(parser.parse_args())
    arguments.pop("run")(**arguments)
