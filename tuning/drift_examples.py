"""The labelled turns that the drift networks are fitted to, and the variations made from them."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from moorline.drift import LOOKBACK, label
from moorline.drift.cues import read
from moorline.text.terms import sentences
from tests.drift import chats
from tuning.sets import Data

FOLDS = 4
SETS = ("assistant", "crosswoz-zh", "kdconv-zh", "tiage")
# Whole chats put end to end. Their shifts owe nothing to what came before, so they can be moved.
JOINED = ("assistant", "kdconv-zh")
RETURNS = {
    "en": (
        "Back to the {}: {}",
        "About the {} from earlier, {}",
        "Going back to {}. {}",
        "Regarding the {}, {}",
    ),
    "zh": ("回到{}，{}", "刚才说的{}，{}", "再问下{}的事，{}", "之前那个{}，{}", "继续说{}，{}"),
}


@dataclass(frozen=True)
class Example:
    source: str
    fold: int
    history: Sequence[str]
    text: str
    shift: bool
    kind: str = "as labelled"
    scored: bool = True
    host: str = ""
    """The set that the history comes from, if it is not `source`."""
    unembedded: bool = False
    """Whether the last turn has no vector yet."""


def gather(data: Data) -> list[Example]:
    """Every example. None draws on a conversation outside its own fold."""
    rng = random.Random(0)
    data.note_own("tests/drift/chats")
    sets = {name: [case["turns"] for case in data.for_fitting(f"drift/{name}")] for name in SETS}
    more = sittings(data.for_fitting("recall/longmemeval"), sets["assistant"], rng)
    public = [example for name, chat in sets.items() for example in labelled(name, chat)]
    public += [replace(example, scored=False) for example in labelled("assistant", more)]
    examples = [*public, *labelled("tau-bench", support(data.for_fitting("agents/tau-bench")))]
    for fold in range(FOLDS):
        mine = [example for example in public if example.fold == fold]
        own = list(spliced(fold, mine, rng))
        examples += [*own, *moved(mine, rng), *clipped(mine), *transplanted(mine + own, rng)]
    for name, chat in [*((name, sets[name]) for name in JOINED), ("assistant", more)]:
        examples += restated(name, chat)
    return examples + list(degraded(examples, rng))


def labelled(source: str, conversations: list[list[dict]]) -> Iterator[Example]:
    for number, turns in enumerate(conversations):
        texts = [turn["content"] for turn in turns]
        for at, turn in enumerate(turns):
            if at and "shift" in turn:
                history = texts[max(at - LOOKBACK, 0) : at]
                yield Example(source, number % FOLDS, history, texts[at], turn["shift"])


def one_topic(messages: list[dict]) -> list[dict]:
    return [
        {**message, "shift": at == 0} if message["role"] == "user" else message
        for at, message in enumerate(messages)
    ]


def sittings(cases: list[dict], known: list[list[dict]], rng: random.Random) -> list[list[dict]]:
    """The chats in a recall set that `known` does not hold, five to a conversation."""
    seen = {turn["content"] for turns in known for turn in turns}
    found = []
    for case in cases:
        for _, group in groupby(case["history"], lambda message: message["at"]):
            messages = list(group)
            texts = {message["content"] for message in messages}
            if messages[0]["role"] == "user" and seen.isdisjoint(texts):
                seen |= texts
                found.append(one_topic(messages))
    rng.shuffle(found)
    return [
        [turn for chat in found[at : at + 5] for turn in chat] for at in range(0, len(found), 5)
    ]


def support(cases: list[dict]) -> list[list[dict]]:
    """Customer-support runs without their tool traffic. Each counts as one topic."""
    return [
        one_topic(
            [m for m in case["messages"] if m["role"] in ("user", "assistant") and m["content"]]
        )
        for case in cases
    ]


def chinese(source: str) -> bool:
    return source.endswith("-zh")


def spliced(fold: int, public: list[Example], rng: random.Random) -> Iterator[Example]:
    """The project's own chats, and their free-standing lines after the public histories."""
    for language in ("en", "zh"):
        part = chats.load(language).part(fold, FOLDS)
        source = f"chats-{language}"
        for probe in chats.probes(part, rng, rounds=3):
            yield Example(source, fold, probe.history, probe.text, probe.shift, probe.kind)
        for thread in part.threads:
            others = [other for other in part.threads if other.field != thread.field]
            for _, question in thread.follow_ups:
                text = rng.choice(RETURNS[language]).format(label(thread.turns[:1]), question)
                away = thread.turns + rng.choice(others).turns
                yield Example(source, fold, away, text, True, "return", scored=False)
                yield Example(source, fold, thread.turns, text, False, "return", scored=False)
        hosts = [example for example in public if chinese(example.source) == chinese(source)]
        lines = [(text, False, "generic follow-up") for text in part.follow_ups]
        lines += [(text, True, "abrupt question") for text in part.questions]
        lines += [(chats.announce(part, rng), True, "announced question") for _ in range(4)]
        for text, shift, kind in lines * 6:
            host = rng.choice(hosts)
            yield Example(source, fold, host.history, text, shift, kind, host=host.source)


def moved(examples: list[Example], rng: random.Random) -> Iterator[Example]:
    """Openings after other chats, whether or not those had come to an end."""
    for source in JOINED:
        turns = [example for example in examples if example.source == source]
        openings = [example for example in turns if example.shift]
        for opening in openings:
            for host in rng.sample(openings, 2) + rng.sample(turns, 2):
                if host is not opening and opening.text not in host.history:
                    yield replace(opening, history=host.history, kind="moved", scored=False)


def clipped(examples: list[Example]) -> Iterator[Example]:
    """One sentence of a wordy message, since most people write less than these users do."""
    for example in examples:
        if example.source == "assistant":
            parts = [example.text[start:end] for start, end in sentences(example.text)]
            kept = parts if example.shift else [part for part in parts if part.endswith("?")]
            if kept and len(parts) > 1:
                yield replace(example, text=kept[0], kind="clipped", scored=False)


def transplanted(examples: list[Example], rng: random.Random) -> Iterator[Example]:
    """Messages worded as continuations, after unrelated talk: style alone must not mean "stay"."""
    by_source = defaultdict(list)
    for example in examples:
        if not example.host:
            by_source[example.source].append(example)
    for source, turns in by_source.items():
        # Two chats from one narrow set are too often about the same thing.
        hosts = [
            name
            for name in by_source
            if chinese(name) == chinese(source)
            and (name != source or source in ("assistant", "tiage"))
        ]
        telling = [turn for turn in turns if not turn.shift and names_its_subject(turn.text)]
        for turn in rng.sample(telling, min(len(telling), 150)):
            host = rng.choice(by_source[rng.choice(hosts)])
            if turn.text not in host.history and host.history[0] not in turn.history:
                yield Example(
                    source,
                    turn.fold,
                    host.history,
                    turn.text,
                    True,
                    "transplanted",
                    False,
                    host.source,
                )


def names_its_subject(text: str) -> bool:
    wording = read(text)
    return wording.substance >= 4 and wording.antecedents is None


def restated(source: str, conversations: list[list[dict]]) -> Iterator[Example]:
    """Openings after their own chat's next turns: style alone must not mean "shift" either."""
    for number, turns in enumerate(conversations):
        texts = [turn["content"] for turn in turns]
        starts = sorted({0, *(at for at, turn in enumerate(turns) if turn.get("shift"))})
        for start, end in pairwise([*starts, len(turns)]):
            if end - start >= 4:
                history = texts[start + 1 : start + 4]
                yield Example(
                    source, number % FOLDS, history, texts[start], False, "restated", False
                )


def degraded(examples: list[Example], rng: random.Random) -> Iterator[Example]:
    """A young conversation, one with no replies, or one whose last reply is not yet embedded."""
    for example in rng.sample(examples, len(examples) // 3):
        history = example.history
        change = rng.choice(
            [
                {"history": history[-rng.choice((2, 4)) :]},
                {"history": history[-2::-2][::-1] or history},
                {"unembedded": len(history) > 1},
            ]
        )
        yield replace(example, scored=False, **change)
