"""What a memory model adds to the rules. Every proposal is checked against the text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias, TypeVar

from moorline.drift.cues import VAGUE_TERMS
from moorline.llm import Model
from moorline.memory.asking import ask, record
from moorline.memory.claim import FACT_CATEGORIES, SECTIONS, Claim, Finding, denies, gist, numbers
from moorline.memory.clauses import LONGEST_FACT, Clause, is_fleeting
from moorline.memory.facts import Utterance
from moorline.memory.remembered import Remembered
from moorline.memory.summary import Round, entry
from moorline.memory.task import Intent
from moorline.text.terms import fold
from moorline.text.tokens import fitting_length, o200k

BATCH = 20
"""Messages in one request. With the sizes below, a request and its reply fit in 4,096 tokens."""
_TEXT_TOKENS, _KNOWN_TOKENS, _REPLY_TOKENS = 1600, 600, 600
_MOST_ITEMS = 8
_READ = 4000

_TOKENS_AROUND_ONE = 10
_T = TypeVar("_T")
Finder: TypeAlias = Callable[[frozenset[str], int], Sequence[Remembered]]
"""Given some words and a count, at least that many of the memories that share most with them."""
_STRING, _NUMBER = {"type": "string"}, {"type": "integer"}
_TASK_MOVES = ("new_task", "task_done")
_FACTS = (
    "You keep notes on a user. From their messages, list only what they state as lasting: a"
    " constraint, a decision, a preference or their identity. Leave out questions, guesses, small"
    ' talk and what is "known" already. Use new_task only if they plainly start or change their'
    " overall goal, and task_done only if they say it is finished. Most messages yield nothing."
    ' Reply as {"items": [{"message": its number, "quote": its exact words, "category": one of '
    f"{', '.join((*FACT_CATEGORIES, *_TASK_MOVES))}, "
    '"key": what it is about in a word or two, "text": one short sentence in the user\'s language,'
    ' "replaces": the number of the known fact that it makes untrue, or 0}]}.'
)
_SUMMARY = (
    "You keep the summary of a conversation. From the new messages, list what is worth keeping and"
    ' is not in "summary" yet: profile (who the user is), confirmed_fact (something settled),'
    " open_question (asked and not resolved) or policy (a rule or term that was cited)."
    ' Reply as {"items": [{"message": its number, "quote": its exact words, "category": one of'
    ' those four, "text": one short sentence in its language, "replaces": the number of the'
    " summary entry that it answers or makes untrue, or 0}]}."
)


@dataclass(slots=True)
class Proposals:
    """By the `seq` of the message that they come from."""

    facts: dict[int, list[Finding]] = field(default_factory=dict)
    intents: dict[int, Intent] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class _Item:
    turn: Utterance
    category: str
    key: str
    text: str
    quote: str
    borne_out: bool
    replaces: Remembered | None


def propose_facts(model: Model, turns: Sequence[Utterance], known: Finder) -> Proposals:
    # The model sees only the user's own words, so it cannot take facts from anything else.
    shown = [(turn, _own_words(turn)) for turn in turns if any(map(_may_matter, turn.clauses))]
    found = Proposals()
    categories = (*FACT_CATEGORIES, *_TASK_MOVES)
    for item in _items(model, _FACTS, "known", shown, known, categories):
        seq, clause = item.turn.node.seq, _clause_of(item)
        if item.category in _TASK_MOVES:
            if item.borne_out and clause and _may_matter(clause):
                found.intents[seq] = _intent(item)
        elif not item.borne_out or (clause and clause.mood == "states" and _may_matter(clause)):
            old = item.replaces.claim if item.replaces else None
            claim = Claim(
                status="active" if item.borne_out else "uncertain",
                category=old.category if old else item.category,
                key=old.key if old else item.key,
                sole=bool(old and old.sole),
                text=item.text,
                quote=item.quote,
                replaces=item.replaces.node.id if item.replaces else "",
            )
            found.facts.setdefault(seq, []).append(Finding(claim, (item.turn.node,)))
    return found


def improve_summary(model: Model, new: Round, summary: Sequence[Remembered]) -> None:
    """Add the model's entries to a round, after those of the rules."""
    shown = [
        (turn, turn.text if turn.node.role == "assistant" else _own_words(turn))
        for turn in new.turns
    ]
    for item in _items(model, _SUMMARY, "summary", shown, lambda *_: summary, tuple(SECTIONS)):
        clause = _clause_of(item)
        if item.borne_out and item.turn.by_user:
            fitting = "asks" if item.category == "open_question" else "states"
            if not clause or clause.mood != fitting or not _may_matter(clause):
                continue
        claim = entry(item.category, item.quote, item.text)
        claim = replace(claim, status="active" if item.borne_out else "uncertain")
        sources = [item.turn.node]
        if item.category == "open_question":  # It is open in spite of the reply that it got.
            sources += (turn.node for turn in new.turns if turn.previous is item.turn)
        new.entries.append(Finding(claim, tuple(sources)))
        if item.borne_out and item.replaces:
            new.settled[item.replaces.node.id] = item.turn.node


def _may_matter(clause: Clause) -> bool:
    """Whether it says something lasting that the rules have not taken already."""
    if clause.claim or clause.mood == "doubts" or is_fleeting(clause.text):
        return False
    return len(gist(clause.text) - VAGUE_TERMS) >= 2


def _own_words(turn: Utterance) -> str:
    return " ".join(dict.fromkeys(clause.sentence.text for clause in turn.clauses))


def _clause_of(item: _Item) -> Clause | None:
    """The user's clause that the quote has most of, unless it takes in a fact of the rules too."""
    if any(clause.claim and clause.text in item.quote for clause in item.turn.clauses):
        return None
    quoted = gist(item.quote)
    touched = [
        c for c in item.turn.clauses if c.text in item.quote or item.quote in c.sentence.text
    ]
    return max(touched, key=lambda clause: len(gist(clause.text) & quoted), default=None)


def _intent(item: _Item) -> Intent:
    if item.category == "task_done":
        return Intent(closing=item.quote)
    return Intent(Claim(type="task", key="task", text=item.text, quote=item.quote), undertakes=True)


def _items(
    model: Model,
    instructions: str,
    known_as: str,
    shown: Sequence[tuple[Utterance, str]],
    find: Finder,
    categories: Sequence[str],
) -> Iterator[_Item]:
    shown = [(turn, text) for turn, text in shown if text]
    if not shown:
        return
    known = _most_relevant(find, " ".join(text[:1000] for _, text in shown))
    texts = _fitted([text for _, text in shown])
    data = {
        known_as: [{"number": n, "text": old.node.content} for n, old in enumerate(known, 1)],
        "messages": [
            {"number": n, "role": turn.node.role, "text": text}
            for n, ((turn, _), text) in enumerate(zip(shown, texts, strict=True), 1)
        ],
    }
    keyed = {"key": _STRING} if known_as == "known" else {}
    row = record(
        message=_NUMBER,
        quote=_STRING,
        category={"type": "string", "enum": list(categories)},
        **keyed,
        text=_STRING,
        replaces=_NUMBER,
    )
    most = min(_MOST_ITEMS, 2 * len(shown))
    schema = record(items={"type": "array", "items": row, "maxItems": most})
    rows = ask(model, instructions, data, schema, _REPLY_TOKENS).get("items")
    for proposed in rows[:most] if isinstance(rows, list) else ():
        if isinstance(proposed, dict) and proposed.get("category") in categories:
            yield from _checked(proposed, [turn for turn, _ in shown], known)


def _checked(
    row: dict[str, Any], turns: Sequence[Utterance], known: Sequence[Remembered]
) -> Iterator[_Item]:
    text, quote, key = (
        value.strip() if isinstance(value := row.get(name), str) else ""
        for name in ("text", "quote", "key")
    )
    cited = _numbered(turns, row.get("message"))
    # Models miscount more often than they misquote.
    quoted = next((turn for turn in (*cited, *turns) if quote in turn.text), None)
    source = quoted or next(iter(cited), None)
    if not source or not text or not quote or max(len(text), len(quote)) > LONGEST_FACT:
        return
    key = " ".join(fold(key[:40]).split()[:3])
    rivals = _numbered(known, row.get("replaces")) + [
        old for old in known if old.claim.sole and old.claim.key == key
    ]
    old = next((old for old in rivals if _may_replace(source, old)), None)
    own = gist(f"{source.text[:_READ]} user 用户 {old.claim.key if old else ''}")
    # Words from elsewhere must not be stored under this message, where a deletion would miss them.
    others = [turn.text[:_READ] for turn in turns] + [fact.node.content for fact in known]
    foreign = gist(" ".join(others)) - own
    if not quoted:
        said = gist(f"{text} {quote}")
        if not said & foreign and 3 * len(said & own) >= len(said):
            yield _Item(source, row["category"], key, text, quote, False, None)
        return
    said = gist(text)
    faithful = 5 * len(said & own) >= 4 * len(said) and said & gist(quote) and not said & foreign
    if not (faithful and numbers(text) <= numbers(quote) and denies(text) == denies(quote)):
        text = quote
    yield _Item(source, row["category"], key, text, quote, True, old)


def _may_replace(turn: Utterance, old: Remembered) -> bool:
    """A wrong replacement loses a true fact, so the two must have something in common."""
    if old.claim.speaker not in ("", turn.node.name):
        return False
    shared = gist(f"{old.claim.key} {old.node.content}") & gist(turn.text[:_READ])
    return bool(shared)


def _numbered(things: Sequence[_T], number: object) -> list[_T]:
    return [things[number - 1]] if isinstance(number, int) and 0 < number <= len(things) else []


def _most_relevant(find: Finder, text: str) -> list[Remembered]:
    said, room, kept = gist(text), _KNOWN_TOKENS, []
    known = find(said, _KNOWN_TOKENS // _TOKENS_AROUND_ONE)
    for old in sorted(known, key=lambda k: (-len(k.words & said), -k.node.seq)):
        room -= o200k(old.node.content) + _TOKENS_AROUND_ONE
        if room < 0 or not old.words & said:
            break
        kept.append(old)
    return kept


def _fitted(texts: Sequence[str]) -> list[str]:
    """Cut the longest texts until all fit. What a short one leaves is shared among the rest."""
    fitted, room = list(texts), _TEXT_TOKENS
    for done, at in enumerate(sorted(range(len(texts)), key=lambda at: len(texts[at]))):
        fitted[at] = texts[at][: fitting_length(texts[at], room // (len(texts) - done), o200k)]
        room -= o200k(fitted[at])
    return fitted
