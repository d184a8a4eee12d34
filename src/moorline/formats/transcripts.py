"""Paths written out in order: as Markdown for people, and as OpenAI messages for programs."""

import json
import re
from collections.abc import Iterator, Sequence

from moorline.formats.snapshot import Snapshot, body_of, heading_of
from moorline.graph.node import Node

_FENCE = re.compile(r"^ {0,3}(`{3,}|~{3,})", re.MULTILINE)


def write_markdown(snapshots: Sequence[Snapshot]) -> str:
    return "\n\n".join(block for snapshot in snapshots for block in _blocks(snapshot)) + "\n"


def write_messages(snapshots: Sequence[Snapshot]) -> str:
    """One line for each path, so that a single path is a JSON file as well."""
    lines = []
    for snapshot in snapshots:
        for branch in snapshot.branches():
            messages = [node.message for node in snapshot.path_to(branch[-1]) if node.sendable]
            if messages:
                lines.append(json.dumps({"messages": messages}, ensure_ascii=False) + "\n")
    return "".join(lines)


def _blocks(snapshot: Snapshot) -> Iterator[str]:
    yield f"# {snapshot.title}"
    numbers: dict[str | None, int] = {}
    for index, branch in enumerate(snapshot.branches()):
        if index:
            fork = numbers.get(branch[0].parent)
            yield f"## Another branch, {f'after message {fork}' if fork else 'from the start'}"
        for node in branch:
            numbers[node.id] = len(numbers) + 1
            yield f"### {numbers[node.id]}. {heading_of(node)} ({node.at:%Y-%m-%d %H:%M})"
            yield _contained(node)
    if snapshot.materials:
        yield "## Notes and documents"
    for node in snapshot.materials:
        yield f"### {heading_of(node)}"
        yield _contained(node)


def _contained(node: Node) -> str:
    """An answer that broke off inside a code block must not swallow the ones after it."""
    body, fence = body_of(node).strip("\n"), ""
    for marker in _FENCE.findall(body):
        fence = "" if fence and marker.startswith(fence) else fence or marker
    return f"{body}\n{fence}" if fence else body
