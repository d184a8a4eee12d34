"""What should not grow as a store does: `python -m benchmarks.growth`.

Each row calls the proxy's own code with no HTTP, no embedder and no background work, and gives
the CPU time of the last requests.
"""

import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmarks.tables import figure, print_table
from moorline import Completion, Engine, Request
from tests.upstream import call

SIZES = (100, 1_000, 10_000)
TIMED = 20
SYSTEM = {"role": "system", "content": "You are a careful agent. " * 300}
TOOLS = [{"type": "function", "function": {"name": "read", "description": "Reads a page. " * 200}}]
EXAMPLE = [
    {"role": "user", "content": "What does Basic cost?"},
    {"role": "assistant", "content": "Ten a month."},
]

Step = tuple[Request, dict[str, Any]]


def tool_loop(steps: int) -> Iterator[Step]:
    messages = [SYSTEM, {"role": "user", "content": "Read it all"}]
    for step in range(steps):
        calling = {"role": "assistant", "tool_calls": [call("read", {"page": step}, f"c{step}")]}
        # Only the last steps are sent one by one, or the longest run would take many minutes.
        if step >= steps - 2 * TIMED:
            yield Request(messages=messages.copy(), tools=TOOLS, model="mock"), calling
        result = f"Page {step}. " + "word " * 40
        messages += [calling, {"role": "tool", "tool_call_id": f"c{step}", "content": result}]


def new_chats(chats: int) -> Iterator[Step]:
    for number in range(chats):
        messages = [SYSTEM, *EXAMPLE, {"role": "user", "content": f"And plan {number}?"}]
        yield Request(messages=messages, tools=TOOLS), {"role": "assistant", "content": "Twenty."}


def measure(requests: Iterator[Step], stored: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        db, seconds = Path(folder, "growth.db"), []
        with Engine(db, embedder="none", background=False) as engine:
            for chat, reply in requests:
                began = time.process_time()
                engine.begin(chat).finish(Completion(reply, finish_reason="stop"))
                seconds.append(time.process_time() - began)
            sessions = len(engine.sessions())
        with closing(sqlite3.connect(db)) as connection:
            size = connection.execute(stored).fetchone()[0]
    return [f"{sessions:,}", f"{size:,.0f}", figure(1000 * sorted(seconds[-TIMED:])[TIMED // 2])]


def main() -> None:
    receipt = "SELECT length(layout) + length(inputs) FROM receipts ORDER BY seq DESC LIMIT 1"
    attached = "SELECT avg(length(body)) FROM attachments"
    rows = {f"A tool loop at step {n:,}": measure(tool_loop(n), receipt) for n in SIZES}
    rows |= {f"New chat number {n:,}": measure(new_chats(n), attached) for n in SIZES}
    print_table(["", "Sessions", "Bytes kept for the request", "CPU, ms"], rows)


if __name__ == "__main__":
    main()
