"""Requests that are sent again, because the answer never came or nobody waited for it."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from moorline.graph.graph import Graph, Path
from moorline.graph.node import Node
from moorline.store.replica import Replica
from moorline.turn.clients.history import History
from moorline.turn.clients.matching import ending_at, overlap
from moorline.turn.request import Request
from moorline.wire import name_of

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


def attempt_at(request: Request, history: History) -> Attempt:
    whose = repr((request.owner, request.credential, request.user, request.name)).encode()
    return _attempt(history.vault.digest(whose + history.chains[-1]))


@lru_cache(_ATTEMPTS_KEPT)
def _attempt(digest: bytes) -> Attempt:
    return Attempt()


def request_hash(request: Request, history: History) -> str:
    key = request.idempotency_key.encode(errors="surrogatepass")
    return history.vault.digest(b"request:" + key + history.chains[-1]).hex() if key else ""


def answers_given(replica: Replica, request: Request, history: History) -> list[Node]:
    """The whole replies that an earlier attempt got. The caller holds the replica's lock."""
    if wanted := request_hash(request, history):
        recent = _newest(replica.graph, _KEY_SECONDS)
        found = next((node for node in recent if node.metadata.get(REQUEST) == wanted), None)
        return _choices(replica.graph, found) if found else []
    # With no key, the same words may also be a new message whose first attempt went astray.
    if not (request.retried and request.only_new) or attempt_at(request, history).unanswered:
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


def stored_already(request: Request, history: History, path: Path) -> list[Node]:
    """The nodes of the first turns, if an attempt that got no whole answer has stored them.

    `path` is the one that the turns would follow.
    """
    cut_off = not request.focus and len(path) > 1 and path[-1].metadata.get("partial")
    found = overlap(path.until(len(path) - 1), history) if cut_off else []
    found = found or overlap(path, history) or _beside(path, history)
    if found and request.focus and not _is_unanswered(path.graph, found[-1]):
        return []
    new = list(zip(found, history.turns, strict=False))[history.past :]
    other_speaker = any(node.sendable and node.name != name_of(turn) for node, turn in new)
    # An application that repeats deleted words means to. A client may not know of the deletion.
    said_anew = request.session and any(node.version > 1 or not node.sendable for node, _ in new)
    return found[: history.past] if other_speaker or said_anew else found


def _beside(path: Path, history: History) -> list[Node]:
    """All of the turns, on a side branch that begins where the path ends."""
    graph, ends = path.graph, [path[-1].id if len(path) else None]
    for at in range(len(history)):
        same = [node for end in ends for node in graph.children(end) if history.is_turn(at, node)]
        ends = [node.id for node in same]
    last = next((node for node in reversed(same) if _is_unanswered(graph, node)), None)
    return ending_at(graph, last, history, len(history)) if last else []


def _is_unanswered(graph: Graph, question: Node) -> bool:
    return all(reply.metadata.get("partial") for reply in graph.children(question.id))


def _newest(graph: Graph, seconds: float) -> Iterator[Node]:
    since = time.time() - seconds
    return takewhile(lambda node: node.created > since, reversed(graph.nodes))


def _is_whole_reply(node: Node) -> bool:
    return node.role == "assistant" and node.sendable and "finish_reason" in node.metadata
