"""Cuts a message into clauses, and finds the fact that each one states, if any."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from moorline.memory.claim import Claim, gist, is_chinese
from moorline.memory.grammars import Grammar, Rule, chinese, english, pattern
from moorline.memory.speech import Sentence, own_sentences

LONGEST_FACT = 240
"""In characters. A longer clause is left to recall."""

_CLOSING = " \t\r.,;:!?。，；：！？~～…"
_TAG_QUESTION = pattern(
    r"[,，]\s*(?:right|correct|no|\w+n't \w+|[对是][吗吧]|对不对|是不是)[?？]*$"
)
_SAME_KEY = {
    **dict.fromkeys(("预算", "总预算", "total budget", "max budget", "maximum budget"), "budget"),
    **dict.fromkeys(("截止", "截止日期", "截止时间", "due date"), "deadline"),
    "名字": "name",
}
_KEY_FILLER = pattern(r"\b(?:new|current|correct|real|actual|final) |^(?:新|现在)的?|的$")


@dataclass(frozen=True, slots=True)
class Clause:
    text: str
    """As written, without the filler before it and the punctuation after it."""
    sentence: Sentence
    start: int
    """Where it starts in the sentence."""
    mood: Literal["states", "asks", "doubts"]
    claim: Claim | None = None


def clauses_of(text: str) -> list[Clause]:
    """The clauses that the writer says in their own voice, in order."""
    return clauses_in(own_sentences(text))


def clauses_in(sentences: Iterable[Sentence]) -> list[Clause]:
    reader = _Reader()
    return [clause for sentence in sentences for clause in reader.read(sentence)]


def is_fleeting(text: str) -> bool:
    return bool(grammar_of(text).fleeting.search(text))


def grammar_of(text: str) -> Grammar:
    return chinese.GRAMMAR if is_chinese(text) else english.GRAMMAR


class _Reader:
    """Carries what one clause hands to the next: "Actually, ...", "Remember: ...", a subject."""

    def __init__(self) -> None:
        self._stressed = False
        self._preface = ""
        self._subject = ""

    def read(self, sentence: Sentence) -> Iterator[Clause]:
        masked = sentence.masked
        grammar = grammar_of(masked)
        self._subject = ""
        spans = list(_spans(masked, grammar.joint))
        asked = masked.rstrip("\"')”").endswith(("?", "？"))
        all_asked, unreal = bool(_TAG_QUESTION.search(masked)), False
        for begin, end in spans:
            start = self._skip_opening(masked, begin, end, grammar)
            body = masked[start:end].rstrip(_CLOSING)
            if not body:
                continue
            text = sentence.text[start : start + len(body)]
            unreal = unreal or bool(grammar.unreal.search(body))
            if all_asked or grammar.question.search(body) or (asked and end == spans[-1][1]):
                yield Clause(text, sentence, start, "asks")
            elif unreal or grammar.hedge.search(body):
                yield Clause(text, sentence, start, "doubts")
            else:
                yield Clause(text, sentence, start, "states", self._claim(text, grammar))
            self._stressed, self._preface = False, ""

    def _skip_opening(self, masked: str, start: int, end: int, grammar: Grammar) -> int:
        begin = start
        while True:
            if stress := grammar.stress.match(masked, start, end):
                self._stressed, start = True, stress.end()
            elif (lead := grammar.lead.match(masked, start, end)) and lead[0]:
                start = lead.end()
            else:
                self._preface += masked[begin:start]
                return start

    def _claim(self, quote: str, grammar: Grammar) -> Claim | None:
        if len(quote) > LONGEST_FACT:
            return None
        borrowed = self._subject and grammar.elided.match(quote)
        gap = "" if is_chinese(quote) else " "
        text = f"{self._subject}{gap}{quote}" if borrowed else quote
        subject = grammar.subject.match(text)
        self._subject = subject[0] if subject else ""
        claim = min(_matches(text, grammar), key=lambda found: found.dependent, default=None)
        self._stressed |= bool(grammar.lasting.search(text))
        if self._stressed:
            if not claim and len(gist(text)) > 1 and not grammar.vague.match(text):
                value = grammar.tail.sub("", text)
                claim = Claim(category="constraint", key="rule", text=text, value=value)
        elif claim and not claim.sole and is_fleeting(text):
            return None
        if not claim:
            return None
        wording = f"{self._preface} {text}"
        extra = bool(grammar.addition.search(wording if claim.key else text))
        changed = claim.changed or bool(grammar.news.search(wording))
        rival = grammar.rival.search(text)
        return replace(
            claim,
            instead_of=rival["rival"] if rival else "",
            quote=quote,
            extra=extra and claim.key not in ("name", "age", "budget", "deadline"),
            changed=changed and not extra,
            dependent=claim.dependent and not self._stressed,
        )


def _spans(text: str, joint: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    start = 0
    for found in joint.finditer(text):
        if found.end() < len(text):
            yield start, found.start()
            start = found.end()
    yield start, len(text)


def _matches(text: str, grammar: Grammar) -> Iterator[Claim]:
    plain = grammar.plain(text.replace("’", "'"))
    for rule in grammar.rules:
        if not (found := rule.pattern.match(plain.text)):
            continue
        groups = found.groupdict()
        value = groups["value"].strip()
        if grammar.vague.match(value) and not rule.sole:
            return
        denied = plain.denied != bool(groups.get("no"))
        worth_keeping = rule.alone in ("either", "denied" if denied else "affirmed")
        key = _key(rule, groups.get("of") or "")
        # "Never use tabs" is a rule of its own, though it is worded as a denial.
        worth_keeping |= denied and key == "rule"
        yield Claim(
            category=rule.category,
            key=key,
            text=text,
            value=grammar.tail.sub("", value) or value,
            negated=denied != rule.against,
            sole=rule.sole,
            changed=rule.changed,
            dependent=plain.past or not worth_keeping or not key,
        )


def _key(rule: Rule, qualifier: str) -> str:
    qualifier = _KEY_FILLER.sub("", qualifier.lower())
    key = f"{qualifier} {rule.key}".strip()
    return _SAME_KEY.get(key, key)
