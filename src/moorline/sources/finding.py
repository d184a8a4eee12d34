"""Looking things up in a session: text on every branch, and topics by name."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from moorline.drift import label
from moorline.errors import InvalidInputError, NotFoundError
from moorline.graph.node import Node
from moorline.store.replica import Replica
from moorline.store.replicas import Replicas
from moorline.text.terms import terms

_SNIPPET_BEFORE, _SNIPPET_LENGTH = 50, 160
_LABEL_TURNS = 6
_CANDIDATES = 500


@dataclass(frozen=True, slots=True)
class SearchResult:
    session: str
    """The id of the session that holds the node."""
    node: Node
    snippet: str
    score: float
    """1 for the very text, less for its words in another order or form."""


@dataclass(frozen=True, slots=True)
class TopicName:
    id: str
    label: str


class _Labels(dict[tuple[int, int], str]):
    """By the `seq` of a topic's opening, and how many of its turns were read."""


def search(replica: Replica, text: str, limit: int) -> list[SearchResult]:
    """Nodes that hold `text`, newest first, then passages that hold all of its words."""
    if not (text := _checked(text, limit)):
        return []
    nodes, literal = replica.graph.nodes, re.compile(re.escape(text), re.IGNORECASE)
    matches: dict[int, SearchResult] = {}
    for node in reversed(nodes):
        if len(matches) == limit:
            return list(matches.values())
        if node.kind != "memory" and (found := literal.search(node.content)):
            matches[node.seq] = _result(replica, node, found.start(), 1.0)
        elif node.title and literal.search(node.title):
            matches[node.seq] = _result(replica, node, 0, 1.0)
    wanted = set(terms(text))
    for seq, number in replica.index().search(text, _CANDIDATES):
        node, passage = nodes[seq], nodes[seq].passages[number]
        if node.kind != "memory" and wanted <= set(passage.terms.split()):
            matches.setdefault(seq, _result(replica, node, passage.start, 0.5))
    return list(islice(matches.values(), limit))


def search_all(replicas: Replicas, owner: str, text: str, limit: int) -> list[SearchResult]:
    """The same in each of an owner's sessions, from the most recently active on."""
    store, found = replicas.services.store, list[SearchResult]()
    spelt = json.dumps(_checked(text, limit), ensure_ascii=False)[1:-1].casefold()
    wanted = terms(text)

    def may_match(stored: str) -> bool:
        return spelt in stored.casefold() or bool(wanted and all(t in stored for t in wanted))

    for info in store.catalog(owner).page() if spelt else ():
        # Loading and indexing a session costs far more than this look at its rows.
        with store.reading(info.id) as records:
            if not any(map(may_match, records.texts())):
                continue
        with suppress(NotFoundError), replicas.passing(info).read() as replica:
            found += search(replica, text, limit - len(found))
        if len(found) == limit:
            break
    return found


def _checked(text: str, limit: int) -> str:
    if not isinstance(text, str) or limit < 0:
        raise InvalidInputError("a search takes some text, and a limit that is not negative")
    return text.strip()


def _result(replica: Replica, node: Node, offset: int, score: float) -> SearchResult:
    start = max(offset - _SNIPPET_BEFORE, 0)
    snippet = " ".join(node.content[start : start + _SNIPPET_LENGTH].split())
    return SearchResult(replica.info.id, node, snippet, score)


def topic_names(replica: Replica) -> list[TopicName]:
    """The topics of every branch. A title on the message that opens one is its label."""
    graph = replica.graph
    openings = {node.seq for node in graph.children(None)}
    openings |= {n.seq for n in graph.select(graph.shifts) if n.shift and n.shift.topic == n.id}
    names, labels = [], replica.derived(_Labels)
    for opening in graph.select(openings):
        turns = [opening]
        while len(turns) < _LABEL_TURNS and (replies := graph.children(turns[-1].id)):
            if replies[0].shift:
                break
            turns.append(replies[0])
        if (key := (opening.seq, len(turns))) not in labels:
            labels[key] = label(n.content for n in turns if n.role in ("user", "assistant"))
        names.append(TopicName(opening.id, opening.title or labels[key]))
    return names
