"""Requests that a client sends again because it never got, or never waited for, the answer."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from moorline.graph.graph import Graph
from moorline.graph.node import Node
from moorline.histories.history import Chat, History
from moorline.histories.matching import ending_at
from moorline.store.replica import Replica

REQUEST = "request"
"""In a reply's metadata: a hash of the idempotency key and the turns that it answered."""

_KEY_SECONDS = 24 * 3600
# The SDKs wait ten minutes for an answer, and at most one more before they try again.
_RETRY_SECONDS = 11 * 60
_ATTEMPTS_KEPT = 4096


@dataclass(slots=True)
class Attempt:
    """What this process knows of the latest request with some turns."""

    unanswered: bool = False


def attempt_at(chat: Chat, history: History) -> Attempt:
    whose = repr((chat.owner, chat.credential, chat.user, chat.name)).encode()
    return _attempt(history.vault.digest(whose + history.chains[-1]))


@lru_cache(_ATTEMPTS_KEPT)
def _attempt(digest: bytes) -> Attempt:
    return Attempt()


def request_mark(chat: Chat, history: History) -> str:
    key = chat.idempotency_key.encode(errors="surrogatepass")
    return history.vault.digest(b"request:" + key + history.chains[-1]).hex() if key else ""


def answers_given(replica: Replica, chat: Chat, history: History) -> list[Node]:
    """The whole replies that an earlier attempt got. The caller holds the replica's lock."""
    if mark := request_mark(chat, history):
        recent = _newest(replica.graph, _KEY_SECONDS)
        found = next((node for node in recent if node.metadata.get(REQUEST) == mark), None)
        return _choices(replica.graph, found) if found else []
    # With no key, the same words may also be a new message whose first attempt went astray.
    if not (chat.retried and chat.only_new) or attempt_at(chat, history).unanswered:
        return []
    path = replica.path()
    if len(path) < 2 or not _is_whole_reply(last := path[-1]):
        return []
    asked = ending_at(replica.graph, path[-2], history, len(history))
    same = [node.message for node in asked] == history.turns
    in_time = time.time() < last.created + _RETRY_SECONDS
    return _choices(replica.graph, last) if same and in_time else []


def _choices(graph: Graph, reply: Node) -> list[Node]:
    beside = filter(_is_whole_reply, graph.children(reply.parent))
    return [node for node in beside if node.metadata.get(REQUEST) == reply.metadata.get(REQUEST)]


def left_aside(replica: Replica, history: History) -> list[Node]:
    """These very turns, if they follow the newest message and their client hung up."""
    graph = replica.graph
    for node in _newest(graph, _RETRY_SECONDS):
        if history.is_turn(len(history) - 1, node) and not graph.children(node.id):
            stretch = ending_at(graph, node, history, len(history))
            if stretch and stretch[0].parent == replica.info.head:
                return stretch
    return []


def _newest(graph: Graph, seconds: float) -> Iterator[Node]:
    since = time.time() - seconds
    return takewhile(lambda node: node.created > since, reversed(graph.nodes))


def _is_whole_reply(node: Node) -> bool:
    return node.role == "assistant" and node.sendable and "finish_reason" in node.metadata
