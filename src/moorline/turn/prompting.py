"""Gathers a snapshot under the right locks, and has it assembled."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias, TypedDict, TypeVar

from moorline.assemble.assembly import assemble
from moorline.assemble.context import Context
from moorline.assemble.frame import Frame
from moorline.assemble.policy import Policy
from moorline.assemble.request import Request
from moorline.errors import InvalidInputError
from moorline.graph.confines import Confines, confined
from moorline.graph.node import Node, Shift
from moorline.graph.topics import topic_of
from moorline.graph.visibility import View, view_from
from moorline.phrases.reasons import Reason
from moorline.runtime import Runtime, Snippet
from moorline.sources.knowledge import find_knowledge, require_knowledge
from moorline.sources.project import Project
from moorline.store import calibration
from moorline.store.arguments import Links, link_list, listed, material_node, tool_list
from moorline.store.catalog import SessionInfo
from moorline.store.replica import Replica
from moorline.turn.snapshot import FollowUp, Snapshot
from moorline.wire import SYSTEM_ROLES, Message, checked, plain

NEW_TOPIC = "new"
_PROMPTS_KEPT, _REWRITES_KEPT = 8, 64

TakeSnapshot: TypeAlias = Callable[[], AbstractContextManager[Snapshot]]
_Made = TypeVar("_Made")


class _Cache:
    def __init__(self) -> None:
        self.prompts: tuple[object, dict[str, Context]] = None, {}
        self.rewrites: dict[FollowUp, str] = {}


class Options(TypedDict, total=False):
    """What shapes a prompt. Each is optional, and None is the same as leaving it out."""

    budget: int | None
    focus: str | None
    links: Links | None
    system: str | Sequence[Message] | None
    policy: Policy | str | Mapping[str, Any] | None
    tools: Sequence[dict[str, Any]] | None
    snippets: Iterable[str | Snippet] | None
    topic: str | None
    """"new", or the id of a topic to go back to, for this message."""
    confines: Confines | None
    """For Moorline's own doors, whose callers may be strangers to one another."""


@dataclass(frozen=True, slots=True)
class Target:
    """The model that a prompt is for."""

    name: str = ""
    window: int | None = None
    reserve: int | None = None
    verbatim: bool = False
    """Send the messages exactly as they came, if nothing is added or left out."""


def request_from(runtime: Runtime, owner: str, options: Options, target: Target) -> Request:
    if unknown := options.keys() - Options.__optional_keys__:
        raise InvalidInputError(f"there is no option {min(unknown)!r}")
    budget = options.get("budget")
    if budget is not None and (not isinstance(budget, int) or budget < 0):
        raise InvalidInputError(f"a budget must be a whole number of tokens, not {budget!r:.40}")
    scale = 1.0
    if target.name:
        with runtime.store.reading("") as records:
            scale = calibration.scale(records, owner, target.name)
    return Request(
        policy=Policy.of(options.get("policy") or runtime.policy),
        budget=runtime.settings.budget if budget is None else budget,
        system=_system_messages(options.get("system")),
        tools=tool_list(options.get("tools")),
        snippets=_snippet_nodes(runtime, options.get("snippets") or ()),
        window=target.window,
        reserve=runtime.settings.reserve if target.reserve is None else target.reserve,
        scale=scale,
        verbatim=target.verbatim,
    )


def is_archived(runtime: Runtime, info: SessionInfo) -> bool:
    return info.archived or info.active < time.time() - runtime.settings.archive_days * 86400


def preview(
    runtime: Runtime, replica: Replica, question: Node | None, options: Options, request: Request
) -> Context:
    """The prompt for a question that is not stored. Nothing changes."""
    options["links"] = link_list(options.get("links"))
    take = partial(snapshot_of, runtime, replica, question, options, request.policy)
    if request.snippets or runtime.retriever:
        return prompt_from(runtime, take, request)[0]

    def remembered(snapshot: Snapshot) -> Context:
        state = (
            replica.info.version,
            [(base.info.id, base.version()) for base in snapshot.knowledge],
            snapshot.project and snapshot.project.state,
        )
        where = [options.get(name) for name in ("focus", "links", "topic", "confines")]
        asked = repr((question and (question.message, question.at.date()), where, request))
        known_state, prompts = replica.derived(_Cache).prompts
        prompts = prompts if known_state == state and len(prompts) < _PROMPTS_KEPT else {}
        context = prompts.get(asked) or _assembled(runtime, snapshot, request)
        # A prompt made without the embedder or a rewrite would be stale as soon as that is there.
        if not (snapshot.lacked_embedder or snapshot.unrewritten):
            replica.derived(_Cache).prompts = state, prompts | {asked: context}
        return replace(context, messages=[plain(message) for message in context.messages])

    return _with_rewrite(runtime, take, remembered)


def prompt_from(runtime: Runtime, take: TakeSnapshot, request: Request) -> tuple[Context, Snapshot]:
    """The caller's retriever may be slow, so it runs between two snapshots, with no lock held."""
    if runtime.retriever and (query := _with_rewrite(runtime, take, lambda s: s.query_text)):
        retrieved = _snippet_nodes(runtime, runtime.retriever(query))
        request = replace(request, snippets=[*request.snippets, *retrieved])
    return _with_rewrite(runtime, take, lambda s: (_assembled(runtime, s, request), s))


def _with_rewrite(runtime: Runtime, take: TakeSnapshot, use: Callable[[Snapshot], _Made]) -> _Made:
    """If a follow-up proves to need the memory model, ask with no lock held, and start over."""
    with take() as snapshot:
        made = use(snapshot)
    asked, rewrites = snapshot.unrewritten, snapshot.rewrites
    if not (asked and runtime.memory_model) or rewrites is None:
        return made
    from moorline.memory.rewrite import rewrite

    # After a deletion meanwhile, the replica no longer holds this dictionary.
    rewrites[asked] = rewrite(runtime.memory_model, *asked) or ""
    with take() as snapshot:
        return use(snapshot)


def _assembled(runtime: Runtime, snapshot: Snapshot, request: Request) -> Context:
    found: dict[str, str] = {}
    if runtime.settings.mask_upstream:
        mask = partial(runtime.store.vault.mask, found=found, known=snapshot.replica.known)
        request = replace(request, mask=mask)
    count = runtime.services.analyse.count
    context = assemble(snapshot.frame, snapshot.view, snapshot, request, count)
    return replace(context, placeholders=found)


@contextmanager
def snapshot_of(
    runtime: Runtime,
    replica: Replica,
    question: Node | None,
    options: Options,
    policy: Policy,
) -> Iterator[Snapshot]:
    links, confines = link_list(options.get("links")), options.get("confines") or Confines()
    with _locked(runtime, replica, confines) as project:
        graph, info, focus = replica.graph, replica.info, options.get("focus")
        path = replica.path(focus)
        wired = [graph[target] for target, _ in links]
        if focus in graph and graph[str(focus)].is_material:
            wired.append(graph[str(focus)])
        if question:
            last = path[-1] if len(path) else None
            if last and last.sendable and last.role == "user" and last.message == question.message:
                question = None  # It has been stored already.
            else:
                wish = info.next_topic
                topic = (
                    (wish.topic or NEW_TOPIC) if wish and last and wish.after == last.id else None
                )
                question = with_topic(question, options.get("topic") or topic, replica)
        visible = view_from(path, wired, policy.link_depth)
        view = confined(visible, confines)
        snapshot = Snapshot(replica, Frame.of(view.path, question), view, policy, project=project)
        if view is not visible and _lacks_material(view, visible):
            snapshot.notes.append(Reason.KEPT_FROM_STRANGER())
        if info.project and confines.no_project:
            snapshot.notes.append(Reason.PROJECT_NOT_RECALLED())
        for name in info.knowledge:
            if base := find_knowledge(runtime.store, info, name):
                snapshot.knowledge.append(runtime.replicas.of(base))
            elif info.progress.awaits_knowledge:
                require_knowledge(runtime.store, info, [name])
            else:
                snapshot.notes.append(Reason.KNOWLEDGE_GONE())
        # Their locks are always taken in one order.
        snapshot.knowledge.sort(key=lambda base: base.info.id)
        if runtime.memory_model:
            if len(replica.derived(_Cache).rewrites) > _REWRITES_KEPT:
                replica.derived(_Cache).rewrites = {}
            snapshot.rewrites = replica.derived(_Cache).rewrites
        yield snapshot


def _lacks_material(view: View, visible: View) -> bool:
    graph = view.path.graph
    wanted = graph.select(graph.pinned | graph.materials)
    return any(visible.sees(node) and not view.sees(node) for node in wanted)


def with_topic(question: Node, topic: str | None, replica: Replica) -> Node:
    if not topic:
        return question
    opening = question.id if topic == NEW_TOPIC else topic_of(replica.graph, topic)
    return replace(question, shift=Shift(opening, chosen=True))


@contextmanager
def _locked(runtime: Runtime, replica: Replica, confines: Confines) -> Iterator[Project | None]:
    with replica.read():
        info = replica.info
        if not info.project or confines.no_project:
            yield None
            return
    project = runtime.replicas.hold((info.owner, info.credential, info.user, info.project), Project)
    with project.lock:
        versions = runtime.store.catalog(info.owner).versions(project_of=info)
        # A replica needs only its id to begin with: it reads the rest when it is first used.
        project.catch_up(
            versions, info.id, lambda id: runtime.replicas.passing(replace(info, id=id))
        )
        with replica.read():
            yield project if versions.keys() - {info.id} else None


def _system_messages(system: str | Sequence[Message] | None) -> list[Message] | None:
    if system is None:
        return None
    if isinstance(system, str):
        return [{"role": "system", "content": plain(system)}] if system else []
    messages = [checked(message) for message in listed("system messages", system)]
    if any(message["role"] not in SYSTEM_ROLES for message in messages):
        raise InvalidInputError("`system` must be text, or a list of system messages")
    return messages


def _snippet_nodes(runtime: Runtime, snippets: Iterable[str | Snippet]) -> list[Node]:
    given = [snippets] if isinstance(snippets, str | Snippet) else listed("snippets", snippets)
    titled = (each if isinstance(each, Snippet) else Snippet(each) for each in given)
    nodes = (material_node("doc", each.text, title=each.title or "snippet") for each in titled)
    return [runtime.services.analyse(replace(node, metadata={})) for node in nodes]
