"""Marks where topics begin, in messages that were stored without being asked."""

from collections.abc import Callable

from moorline.drift import Drift
from moorline.graph.node import Node, Shift
from moorline.memory.verdicts import is_spoken, turn_of, verdict
from moorline.store.editor import Editor
from moorline.store.replica import Replica


def mark_shift(editor: Editor, question: Node, drift: Drift) -> None:
    if drift.shifted and not editor.graph[question.id].shift:
        editor.mark(question.id, shift=Shift(drift.topic or question.id, round(drift.score, 3)))


def mark_topics(
    replica: Replica, threshold: float | None, batch: int, is_wanted: Callable[[], bool]
) -> bool:
    """Judge the next few messages, until one shifts or the session's lock `is_wanted`.

    True if there were any.
    """
    shift = None
    with replica.read():
        graph, done = replica.graph, replica.info.progress.topics
        if replica.info.kind != "chat" or not (nodes := graph.nodes[done : done + batch]):
            return False
        for node in nodes:
            done = node.seq + 1
            if node.role == "user" and node.parent and is_spoken(node) and not node.shift:
                turn = turn_of(node, replica.index().vector(node.seq))
                drift = verdict(replica, graph.path(node.parent), turn, threshold)
                if drift.shifted:
                    shift = node, drift
                if shift or is_wanted():
                    break
    with replica.edit() as editor:
        if shift:
            mark_shift(editor, *shift)
        editor.note_progress(topics=done)
    return True
