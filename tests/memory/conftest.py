from datetime import UTC, datetime, timedelta

import pytest

from moorline.graph.analysis import Analyser
from moorline.graph.node import Node
from moorline.graph.times import parse_time
from moorline.graph.visibility import view_from
from moorline.llm import Model
from moorline.memory.book import MemoryBook
from moorline.memory.update import update_memories
from moorline.store.catalog import SessionInfo
from moorline.store.replica import Replica, Services
from moorline.store.store import Store
from moorline.text.tokens import o200k
from tests.upstream import Upstream


class Chat:
    """A stored session whose background work runs only when a test says so."""

    def __init__(self, store, name="chat"):
        services = Services(store, Analyser(o200k), None)
        self.replica = Replica(services, SessionInfo(owner="owner", name=name))
        self.memory = MemoryBook(self.replica)
        self.model = self.embedder = None
        self._clock = datetime(2025, 3, 3, 9, tzinfo=UTC)

    def extend(self, messages, parent=...):
        nodes = []
        with self.replica.edit() as editor:
            parent = editor.info.head if parent is ... else parent
            for message in messages:
                self._clock += timedelta(minutes=1)
                at = parse_time(message.pop("at", None) or self._clock)
                nodes.append(editor.add(Node(message=message, at=at, parent=parent)))
                parent = nodes[-1].id
        return nodes

    def say(self, text, reply="Noted.", parent=..., **fields):
        """One exchange, read at once. Returns the user's message."""
        exchange = [{"role": "user", "content": text, **fields}]
        exchange += [{"role": "assistant", "content": reply}] if reply else []
        asked = self.extend(exchange, parent)[0]
        self.work()
        return asked

    def digress(self, rounds):
        exchange = (("user", "Is Jupiter bigger than Saturn?"), ("assistant", "Jupiter is."))
        self.extend({"role": r, "content": text} for _ in range(rounds) for r, text in exchange)
        self.work()

    def step(self, idle=False):
        return update_memories(
            self.replica, model=self.model, embedder=self.embedder, summary_every=20, idle=idle
        )

    def work(self, idle=False):
        assert any(not self.step(idle) for _ in range(200)), "the work never ends"

    def edit(self, node, text):
        with self.replica.edit() as editor:
            editor.revise(node.id, message={**node.message, "content": text})
        self.work()

    def delete(self, node):
        with self.replica.edit() as editor:
            editor.delete([node.id])
        self.work()

    def mark(self, node, **marks):
        with self.replica.edit() as editor:
            editor.mark(node.id, **marks)

    def facts(self, **options):
        return [fact.text for fact in self.memory.facts(**options)]

    def section(self, name, **options):
        return [entry["text"] for entry in self.memory.summary(**options)[name]]

    def corrections_of(self, node):
        found = view_from(self.replica.path()).around.corrections.get(node.id, [])
        return [memory.text for memory in found]

    @property
    def task(self):
        return self.memory.task and self.memory.task.text

    @property
    def stored(self):
        return self.replica.graph.select(self.replica.graph.memories)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("memory") / "chat.db")
    yield store
    store.close()


@pytest.fixture
def chat(store, request):
    return Chat(store, request.node.nodeid.encode("unicode_escape").decode()[-200:])


@pytest.fixture
def upstream(chat):
    """A scripted memory model for `chat`."""
    with Upstream(default='{"items": []}') as server:
        chat.model = Model("mock", server.url, api_key="", retries=0)
        yield server
        chat.model.close()
