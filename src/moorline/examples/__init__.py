"""The canvases that a first run opens on. Their answers are scripted, their prompts real."""

import tomllib
from importlib.resources import files
from typing import Any

from moorline import Completion, Engine, Session, Trace
from moorline.settings import LOCAL_OWNER
from moorline.store.properties import claim_property
from moorline.wire import said

LANGUAGES = ("zh", "en")


def welcome(engine: Engine) -> None:
    """Give a store that is first served empty its examples. Deleted ones do not come back."""
    if claim_property(engine.runtime.store, "welcomed") and not engine.catalog(limit=1):
        create_examples(engine, LOCAL_OWNER)


def create_examples(engine: Engine, owner: str) -> None:
    """Make the sessions `example-en` and `example-zh`, unless they hold something already."""
    for language in LANGUAGES:
        script = tomllib.loads((files(__name__) / f"{language}.toml").read_text(encoding="utf-8"))
        chat = engine.session(f"example-{language}", owner=owner)
        if not chat.nodes(deleted=True):
            chat.update(title=script["title"])
            _play(chat, script)
            chat.memory.set_task(script["task"])


def _play(chat: Session, script: dict[str, Any]) -> None:
    ids: dict[str, str] = {}
    # The page reads this from the first node, and offers the questions above its input.
    metadata: dict[str, Any] = {"tour": {name: script[name] for name in ("budget", "questions")}}
    for step in script["steps"]:
        links = [(ids[key], relation) for key, relation in step.get("links", ())]
        if "kind" in step:
            marks = {name: step.get(name) for name in ("title", "state", "position")}
            chat.add(step["kind"], step["text"], links=links, **marks)
            continue
        parent = ids.get(step.get("after", ""))
        if "topic" in step:
            chat.new_topic(after=parent)
        title = step.get("topic") or step.get("branch")
        question = chat.add(
            "user", step["question"], parent=parent, links=links, title=title, metadata=metadata
        )
        metadata = {}
        with chat.begin(focus=question.id, budget=script["budget"]) as turn:
            answer = said("assistant", _cited(step["answer"], turn.context.trace))
            reply = turn.finish(Completion(answer, finish_reason="stop"))
        if reply and "key" in step:
            ids[step["key"]] = reply.id


def _cited(answer: str, trace: Trace) -> str:
    """`[?]` in a scripted answer stands for the best passage in its prompt."""
    passages = (item for item in trace.items if item.citation)
    best = max(passages, key=lambda item: item.score or 0, default=None)
    return answer.strip().replace(" [?]", f" [{best.citation}]" if best else "")
