"""Turns what callers pass into nodes and links, refusing what cannot be stored."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias, cast

from moorline import limits
from moorline.errors import InvalidInputError, LimitError
from moorline.graph.material import are_marks
from moorline.graph.node import LINKS, STATES, Link, Material, Node
from moorline.graph.times import now, parse_time
from moorline.phrases.problems import Problem
from moorline.wire import checked, plain, roleless

Links: TypeAlias = str | Iterable[str | tuple[str, str]]
"""Node ids, each alone (`references`) or with its relation."""


def message_node(message: object, **fields: Any) -> Node:
    """From an OpenAI-style dict, which may have an `at`."""
    at = None
    if isinstance(message, Mapping) and "at" in message:
        at, message = message["at"], {key: value for key, value in message.items() if key != "at"}
    return Node(message=checked(message), at=_time(at), **node_fields(fields))


def material_node(kind: str, text: object, at: object = None, **fields: Any) -> Node:
    if not isinstance(text, str):
        raise InvalidInputError(f"a {kind}'s content must be text, not {type(text).__name__}")
    fields = node_fields(fields)
    fields["metadata"] = with_headings(kind, text, fields.get("metadata", {}))
    return Node(kind=cast(Material, kind), message=roleless(plain(text)), at=_time(at), **fields)


def with_headings(
    kind: str, text: str, metadata: Mapping[str, Any], keep: bool = False
) -> dict[str, Any]:
    """Material's metadata, with the marks of its text; with `keep`, those it has if sound."""
    from moorline.documents.document import headings

    if keep and are_marks(metadata.get("marks")):
        return dict(metadata)
    rest = {key: value for key, value in metadata.items() if key != "marks"}
    marks = headings(text) if kind != "code" else []
    return rest | {"marks": marks} if marks else rest


def node_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Title, source, tags, metadata, state and position, checked. None counts as not given."""
    return {name: _CHECKS[name](name, value) for name, value in fields.items() if value is not None}


def session_fields(
    *, title: str | None, project: str | None, knowledge: str | Iterable[str] | None
) -> dict[str, Any]:
    fields: dict[str, Any] = node_fields({"title": title})
    if project is not None:
        fields["project"] = project
    if knowledge is not None:
        fields["knowledge"] = tuple(filter(None, _tags("knowledge bases", knowledge)))
    return fields


def listed(name: str, items: object) -> list[Any]:
    if isinstance(items, str | Mapping) or not isinstance(items, Iterable):
        raise InvalidInputError(f"{name} must be a list, not {type(items).__name__}")
    return list(items)


def link_list(links: Links | None) -> list[tuple[str, Link]]:
    given = [links] if isinstance(links, str) else listed("links", links or ())
    if len(given) > limits.LINKS:
        raise LimitError(Problem.TOO_MANY_LINKS(limit=limits.LINKS))
    pairs = [link if isinstance(link, tuple | list) else (link, "references") for link in given]
    if any(len(pair) != 2 for pair in pairs):
        raise InvalidInputError("a link is a node's id, or a pair of an id and a relation")
    return [(target, relation_of(relation)) for target, relation in pairs]


def relation_of(relation: str) -> Link:
    if relation not in LINKS:
        raise InvalidInputError(f"unknown relation {relation!r:.40}; use {', '.join(LINKS)}")
    return cast(Link, relation)


def _time(at: object) -> Any:
    return now() if at in (None, "") else parse_time(at)


def _text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise InvalidInputError(f"a {name} must be text")
    if len(value) > limits.LABEL_CHARACTERS:
        raise LimitError(Problem.LABEL_TOO_LONG(what=name, limit=limits.LABEL_CHARACTERS))
    return value


def _tags(name: str, value: Any) -> tuple[str, ...]:
    tags = dict.fromkeys(
        _text("tag", tag) for tag in ([value] if isinstance(value, str) else listed(name, value))
    )
    if len(tags) > limits.TAGS:
        raise LimitError(Problem.TOO_MANY_LABELS(limit=limits.TAGS, what=name))
    return tuple(tags)


def _metadata(name: str, value: object) -> Any:
    if not isinstance(value, Mapping):
        raise InvalidInputError(f"a node's {name} must be an object")
    return plain(value)


def _state(name: str, value: object) -> object:
    if value not in STATES:
        raise InvalidInputError(f"unknown {name} {value!r:.40}; use {', '.join(STATES)}")
    return value


def _position(name: str, value: Any) -> tuple[float, float]:
    try:
        x, y = map(float, value)
    except (TypeError, ValueError, OverflowError):
        x = y = math.nan
    if not (math.isfinite(x) and math.isfinite(y)):
        raise InvalidInputError(f"a {name} must be two finite numbers")
    return x, y


_CHECKS = {
    "title": _text,
    "source": _text,
    "tags": _tags,
    "metadata": _metadata,
    "state": _state,
    "position": _position,
}
