"""How prompts, traces, nodes and memories look in a terminal."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from moorline.cli.lookup import short
from moorline.cli.terminal import one_line, say, say_table

if TYPE_CHECKING:
    from moorline import Drift, Memory, Node, Reply, TraceItem

_PREVIEW, _TRACE_PREVIEW = 60, 40
_MISSES_SHOWN = 5


def moment(timestamp: float) -> str:
    return f"{datetime.fromtimestamp(timestamp):%Y-%m-%d %H:%M}"


def show_prompt(messages: Iterable[Mapping[str, Any]]) -> None:
    from moorline import wire

    for message in map(dict, messages):
        say(f"── {wire.role_of(message)} {wire.name_of(message) or ''}".rstrip(), "bold cyan")
        for part in wire.parts_of(message):
            match part:
                case wire.Text(text):
                    say(text)
                case wire.Media(kind) | wire.Opaque(kind):
                    say(f"[{kind}]")
                case wire.Call(name=name, arguments=arguments):
                    say(f"calls {name}({arguments})")


def show_trace(trace: Mapping[str, Any]) -> None:
    """From `Trace.to_dict`, which is also the form that a capture has."""
    inside = [item for item in trace["items"] if item["included"]]
    misses = [item for item in trace["items"] if not item["included"]]
    shown = inside + misses[:_MISSES_SHOWN]
    rows = [
        [
            short(item["node"]),
            item["layer"] if item["included"] else "left out",
            item["tokens"],
            "" if item["score"] is None else f"{item['score']:.3f}",
            one_line(f"{item['source']}: {item['preview']}".removesuffix(": "), _TRACE_PREVIEW),
            item["why"],
        ]
        for item in shown
    ]
    styles = ["" if item["included"] else "dim" for item in shown]
    say_table(["Id", "Layer", ">Tokens", ">Score", "What", "Why"], rows, styles)
    if len(misses) > _MISSES_SHOWN:
        say(f"{len(misses) - _MISSES_SHOWN:,} more candidates were left out.", "dim")
    say(
        f"\n{trace['tokens']:,} tokens, where the whole history has {trace['history_tokens']:,}. "
        f"Budget {trace['budget']:,}, of which {trace['left']:,} left. Policy: {trace['policy']}."
    )
    if trace["rewrite"]:
        say(f"Taken as a follow-up on: {one_line(trace['rewrite'])}")
    for remark in trace["notes"]:
        say(remark, "yellow")


def show_drift(drift: "Drift") -> None:
    verdict = {"stay": "stays on the topic", "new": "opens a topic", "back": "goes back to a topic"}
    label = f", {drift.label}" if drift.label else ""
    say(f"The message {verdict[drift.verdict]}{label} (drift score {drift.score:.2f}).")


def show_why(item: "TraceItem") -> None:
    say(f"{short(item.node)} {item.source}: {item.preview}", "dim")
    place = f"In the prompt ({item.layer}, {item.tokens:,} tokens)" if item.included else "Left out"
    say(f"{place}: {item.why}.")


def show_nodes(nodes: Iterable["Node"], *, parents: bool = False) -> None:
    rows, previous = [], None
    for node in nodes:
        marks: list[str] = [] if node.state == "normal" else [node.state]
        marks += ["cut off"] * bool(node.metadata.get("partial"))
        if parents and node.kind == "message":
            if node.parent != previous:
                marks.append(f"follows {short(node.parent) or 'nothing'}")
            previous = node.id
        text = one_line(node.title if node.is_material and node.title else node.content, _PREVIEW)
        rows.append([short(node.id), node.role, text, ", ".join(marks)])
    say_table(["Id", "Role", "Text", "Marks"], rows)


def show_memories(memories: Sequence["Memory"]) -> None:
    if not memories:
        say("Nothing is remembered yet.")
        return
    rows = [
        [
            short(memory.id),
            " ".join(filter(None, [memory.type, memory.category.replace("_", " ")])),
            memory.text,
            "superseded" if memory.superseded_by else memory.status,
            " ".join(short(source.id) for source in memory.sources) or "given",
        ]
        for memory in memories
    ]
    styles = ["" if memory.standing else "dim" for memory in memories]
    say_table(["Id", "Kind", "Text", "Status", "Source"], rows, styles)


def show_cautions(reply: "Reply") -> None:
    """What a reader should know of a reply, besides its text."""
    for item in reply.citations:
        say(f"[{item.citation}] {item.source}: {one_line(item.preview, _PREVIEW)}", "dim")
    for hazard in reply.hazards:
        say(f"Destructive ({hazard['kind']}): {one_line(hazard['snippet'])}", "bold red")
    if reply.node.metadata.get("truncated"):
        say("The model's server seems to have cut the prompt short. Lower --budget.", "yellow")
