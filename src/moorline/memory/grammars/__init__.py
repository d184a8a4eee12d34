"""The shape of one language's rules for reading facts.

A clause is first made plain: fillers and adverbs go, and a negation or a past habit is taken out
and noted. So each rule is written once, in the affirmative, and serves "I live in Oslo",
"I don't live in Oslo any more" and "I used to live in Oslo" alike.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from moorline.memory.claim import FACT_CATEGORIES
from moorline.text.patterns import lazy


def pattern(source: str) -> re.Pattern[str]:
    """Without regard to case. A line break and the indent after it are only layout."""
    return lazy(re.sub(r"\n\s*", "", source), re.I)


def any_of(words: str) -> str:
    """A group that matches one of `words`. An underscore stands for a space."""
    longest_first = sorted(words.split(), key=len, reverse=True)
    return f"(?:{'|'.join(longest_first).replace('_', ' ')})"


@dataclass(frozen=True, slots=True)
class Rule:
    """Matches at the start of a plain clause.

    Its groups: `value`; `of`, which qualifies the key ("hotel" budget); `no`, a negation.
    """

    category: str
    key: str
    pattern: re.Pattern[str]
    sole: bool = False
    against: bool = False
    """Its verb is itself negative: hate, avoid, leave."""
    changed: bool = False
    alone: Literal["affirmed", "denied", "either", "never"] = "affirmed"
    """When it is worth keeping even though it contradicts nothing."""


def _maker(category: str) -> Callable[..., Rule]:
    return lambda key, source, **traits: Rule(category, key, pattern(source), **traits)


constraint, decision, preference, identity = map(_maker, FACT_CATEGORIES)


@dataclass(frozen=True, slots=True)
class Plain:
    text: str
    denied: bool
    past: bool


@dataclass(frozen=True, slots=True)
class Grammar:
    joint: re.Pattern[str]
    """Where one clause ends and the next begins."""
    lead: re.Pattern[str]
    """Words before a clause that add nothing to it."""
    stress: re.Pattern[str]
    """An opening that asks for what follows to be remembered."""
    lasting: re.Pattern[str]
    """The same, anywhere in an instruction: "... from now on"."""
    question: re.Pattern[str]
    unreal: re.Pattern[str]
    """From here to the end of the sentence, nothing is asserted by the writer."""
    hedge: re.Pattern[str]
    fleeting: re.Pattern[str]
    """It holds for the moment only."""
    subject: re.Pattern[str]
    """The writer, or someone close to them, at the start of a clause."""
    elided: re.Pattern[str]
    """A clause that starts so borrows the subject of the one before."""
    vague: re.Pattern[str]
    """A value that means nothing outside its conversation."""
    tail: re.Pattern[str]
    """Where a value ends and its reasons or circumstances begin."""
    rival: re.Pattern[str]
    """Names, as `rival`, what the value is chosen over."""
    news: re.Pattern[str]
    addition: re.Pattern[str]
    plain: Callable[[str], Plain]
    rules: Sequence[Rule]
