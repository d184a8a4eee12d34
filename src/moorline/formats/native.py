"""Moorline's own format: each session's whole graph, as one self-contained JSON object.

Text that holds a sensitive value is written as the store keeps it: with placeholders, and
whole under the store's key in `sealed`.
"""

import json
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, Base64Bytes, BaseModel, Field, FiniteFloat, ValidationError

from moorline import limits
from moorline.errors import InvalidInputError, StoreError
from moorline.formats.conversation import Conversation, Record, get, objects
from moorline.formats.snapshot import Snapshot, text_fields
from moorline.graph.material import are_marks
from moorline.graph.memories import MemoryType
from moorline.graph.node import MATERIALS, Cut, Edge, Kind, Link, Node, Shift, State
from moorline.phrases.problems import Problem
from moorline.store.catalog import NextTopic, SessionKind, SessionProgress
from moorline.store.export_keys import vault_for, wrapped_key
from moorline.store.masking import Secrets
from moorline.store.vault import Vault, encode
from moorline.wire import checked, plain, roleless

VERSION = 1

_SESSION_TEXT = ("name", "title", "user", "project")
_SESSION_STATE = ("id", "kind", "credential", "archived", "created", "active", "head")
_NODE_STATE = ("state", "position", "stale", "deleted", "version", "created", "firsthand")

_Id = Annotated[str, Field(pattern=r"^[\w-]{1,64}$")]
_Hex = Annotated[str, Field(pattern=r"^([0-9a-f]{32})?$")]


class _Session(BaseModel):
    id: _Id
    kind: SessionKind = "chat"
    name: str = Field(min_length=1)
    title: str = ""
    user: str = ""
    credential: str = ""
    project: str = ""
    knowledge: tuple[str, ...] = ()
    archived: bool = False
    created: float
    active: float
    head: _Id | None = None
    next_topic: NextTopic | None = None
    progress: SessionProgress = SessionProgress()


class _Node(BaseModel):
    id: _Id
    kind: Kind
    parent: _Id | None = None
    at: AwareDatetime
    message: dict[str, Any]
    title: str = ""
    tags: tuple[str, ...] = Field((), max_length=limits.TAGS)
    source: str = ""
    metadata: dict[str, Any] = {}
    state: State = "normal"
    position: tuple[FiniteFloat, FiniteFloat] | None = None
    shift: Shift | None = None
    cut: Cut | None = None
    stale: bool = False
    deleted: bool = False
    version: int = Field(1, ge=1, lt=2**31)
    created: float = 0
    firsthand: bool = False
    digest: _Hex = ""
    chain: _Hex = ""


class _Memory(BaseModel):
    type: MemoryType


class _Edge(BaseModel):
    source: _Id
    target: _Id
    relation: Link | Literal["derived_from", "supersedes"]
    at: AwareDatetime


class _Seal(BaseModel):
    sealed: Base64Bytes | None = None


def write(snapshots: Sequence[Snapshot], vault: Vault, *, reveal: bool) -> str:
    if not reveal and any(node.locked for snapshot in snapshots for node in snapshot.nodes):
        raise StoreError(Problem.KEY_NEEDED_TO_EXPORT(cause=vault.problem))

    @cache
    def opener() -> str | None:
        wrapped = wrapped_key(vault)
        return b64encode(wrapped).decode() if wrapped else None

    def packed(text: dict[str, Any], known: Secrets) -> dict[str, Any]:
        body, sealed = (b"", None) if reveal else vault.seal(text, known=known)
        return {**json.loads(body), "sealed": b64encode(sealed).decode()} if sealed else text

    def record(snapshot: Snapshot) -> dict[str, Any]:
        info, known = snapshot.info, snapshot.known
        text = {name: getattr(info, name) for name in _SESSION_TEXT}
        state = {name: getattr(info, name) for name in _SESSION_STATE}
        state["progress"] = info.progress.to_dict()
        state["next_topic"] = info.next_topic and asdict(info.next_topic)
        session = packed(text | {"knowledge": list(info.knowledge)}, known) | state
        nodes = [_state_of(node) | packed(text_fields(node), known) for node in snapshot.nodes]
        has_sealed = any("sealed" in entry for entry in (session, *nodes))
        return {
            "format": "moorline",
            "version": VERSION,
            "key": _key_name(vault),
            "opener": {"sealed": opener() if has_sealed else None},
            "session": session,
            "nodes": nodes,
            "edges": [asdict(edge) | {"at": edge.at.isoformat()} for edge in snapshot.edges],
        }

    records = (json.dumps(record(snapshot), ensure_ascii=False) for snapshot in snapshots)
    return "[\n" + ",\n".join(records) + "\n]\n"


def _state_of(node: Node) -> dict[str, Any]:
    state = {"id": node.id, "kind": node.kind, "parent": node.parent, "at": node.at.isoformat()}
    state |= {name: getattr(node, name) for name in _NODE_STATE}
    marks = {"shift": node.shift and asdict(node.shift), "cut": node.cut and asdict(node.cut)}
    hashes = {"digest": node.digest.hex(), "chain": node.chain.hex()}
    return {name: value for name, value in {**state, **marks, **hashes}.items() if value}


def _key_name(vault: Vault) -> str:
    return vault.digest(b"the key of an export").hex()


def read(record: Record, vault: Vault) -> Conversation:
    if (version := str(record.get("version"))) != str(VERSION):
        raise InvalidInputError(Problem.EXPORT_TOO_NEW(version=version[:20], supported=VERSION))
    locked = 0

    def unpacked(entry: Record) -> dict[str, Any]:
        nonlocal locked
        if not (sealed := _Seal.model_validate(entry).sealed):
            return dict(entry)
        text, is_locked = exporter.unseal(encode({}), sealed)
        locked += is_locked
        return {**entry, **text}

    same_key = record.get("key") == _key_name(vault)
    try:
        wrapped = _Seal.model_validate(get(record, "opener", dict)).sealed
        exporter = vault if same_key else vault_for(wrapped, vault)
        session = _Session.model_validate(unpacked(get(record, "session", dict)))
        nodes = [_node(unpacked(entry), same_key) for entry in objects(record, "nodes")]
        edges = [Edge(**dict(_Edge.model_validate(edge))) for edge in objects(record, "edges")]
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InvalidInputError(f"its field {place!r} is wrong: {first['msg']}") from None
    _check_references(session, nodes, edges)
    fields = dict(session)
    conversation = Conversation(
        "moorline", session.title, nodes, [fields.pop("id")], fields.pop("head"), edges
    )
    conversation.session = fields
    conversation.locked = locked
    return conversation


def _node(entry: Record, same_key: bool) -> Node:
    fields = dict(_Node.model_validate(plain(entry)))
    for name in ("digest", "chain"):
        fields[name] = bytes.fromhex(fields[name]) if same_key else b""
    message = fields["message"]
    if fields["kind"] == "message":
        fields["message"] = checked(message)
    elif not fields["deleted"]:
        fields["message"] = roleless(get(message, "content", str))
    if fields["kind"] == "memory" and not fields["deleted"]:
        _Memory.model_validate(fields["metadata"])
    if fields["kind"] in MATERIALS and not are_marks(fields["metadata"].get("marks", [])):
        raise InvalidInputError(f"the headings and pages of node {fields['id']} are malformed")
    return Node(**fields)


def _check_references(session: _Session, nodes: list[Node], edges: list[Edge]) -> None:
    known: set[str | None] = set()
    messages: set[str | None] = {None}
    memories = {seq for seq, node in enumerate(nodes) if node.kind == "memory"}
    for node in nodes:
        if node.id in known:
            raise InvalidInputError(f"two nodes have the id {node.id}")
        if node.parent not in messages:
            raise InvalidInputError(f"the parent of node {node.id} is not an earlier message")
        if node.cut and not memories.issuperset(node.cut.memories):
            raise InvalidInputError(f"the cut of node {node.id} names a missing memory")
        known.add(node.id)
        messages.add(node.id if node.kind == "message" else None)
    missing = {end for edge in edges for end in (edge.source, edge.target)} - known
    missing |= {node.shift.topic for node in nodes if node.shift} - messages
    if wish := session.next_topic:
        missing |= {wish.after, wish.topic or wish.after} - messages
    if missing or session.head not in messages:
        raise InvalidInputError(f"it names a missing node, {min(missing, default=session.head)}")
