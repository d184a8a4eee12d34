"""The client's own messages, with what was deleted, muted or edited on the canvas replaced."""

from moorline.assemble.turns import without_stale_reasoning
from moorline.assemble.wording import ENGLISH
from moorline.graph.messages import Message, calls_of
from moorline.graph.node import Node
from moorline.histories.history import History, is_system
from moorline.histories.locating import Place
from moorline.histories.steering import is_altered
from moorline.store.vault import Vault


def withheld(history: History, place: Place, vault: Vault) -> list[Message]:
    """Each message keeps its place, so whatever order the upstream took, it still takes."""
    altered = {at: node for at, node in enumerate(place.known) if is_altered(node, vault)}
    altered |= place.twins
    if not altered:
        return history.messages
    turns = [
        _in_place_of(turn, altered[at]) if at in altered else turn
        for at, turn in enumerate(history.turns)
    ]
    for at in range(min(altered), len(turns)):
        if history.roles[at] == "assistant" and history.digests[at]:
            turns[at] = without_stale_reasoning({"content": None} | turns[at])
    remaining = iter(turns)
    return [message if is_system(message) else next(remaining) for message in history.messages]


def _in_place_of(message: Message, node: Node) -> Message:
    if node.sendable:
        return message | {"content": node.message.get("content")}
    kept = ("role", "tool_call_id", *(["name"] if message.get("role") == "function" else []))
    blank = {key: message[key] for key in kept if key in message} | {"content": ENGLISH.deleted}
    if "reasoning_content" in message:
        blank["reasoning_content"] = ""
    # Its results still need calls to answer.
    calls = [_without_arguments(call) for call in calls_of(message)]
    if message.get("function_call") and calls:
        return blank | {"function_call": calls[0]["function"]}
    return blank | {"tool_calls": calls} if calls else blank


def _without_arguments(call: Message) -> Message:
    emptied = {"function": {"arguments": "{}"}, "custom": {"input": ""}}
    return call | {
        kind: call[kind] | empty
        for kind, empty in emptied.items()
        if isinstance(call.get(kind), dict)
    }
