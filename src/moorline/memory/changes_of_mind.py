"""Finds the fact that a loosely worded change of mind is about: "let's make it 5000", "还是周五吧".

Such a remark is told by what it leaves out. Take away its new value and its words of deciding, and
what is left is nothing, or words of the fact. If it is nothing, the remark is about the nearest
fact with a value of that kind, unless something nearer could be meant. A wrong guess loses a true
fact, so doubt leaves the fact standing.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

from moorline.memory.claim import UNKEYED, Claim, Finding, is_chinese
from moorline.memory.clauses import LONGEST_FACT, grammar_of
from moorline.memory.compare import Meanings, bearing
from moorline.memory.dating import undated
from moorline.memory.facts import Utterance
from moorline.memory.figures import Figure, figures_in, without_figures
from moorline.memory.grammars import changes
from moorline.memory.remembered import Remembered
from moorline.text.terms import terms
from moorline.text.tokens import well_formed

_SENTENCES = 4
"""A change of mind comes early in its message."""
_FAR, _NEAR = 12, 4
"""How many messages back a remark can point, with and without a word such as "actually"."""
_SLIGHTLY, _FACTOR = 1.5, 4
"""An amount that differs by more than this is taken to count something else."""
_LONGEST_REMARK, _READ = 60, 2000
_CHOICES = ("choice", "preferred", "only", "rule", "reply language", "name", UNKEYED)
_KEYS_IN_CHINESE = {"budget": "预算", "deadline": "截止"}
_PURPOSE = re.compile(r" (?:for|as|because) .*")
_OPENING = re.compile(r"(?:^|(?<=[.!?:] ))[A-Z]\w*", re.ASCII | re.MULTILINE)
_NAME = re.compile(r"(?<![A-Za-z])(?!I\b)[a-z]?[A-Z][\w.+#]+", re.ASCII)


@dataclass(frozen=True)
class Remark:
    """A stretch of a sentence between two pauses."""

    text: str
    sentence: str
    before: str
    """What the message says before it."""
    after: str

    @cached_property
    def offer(self) -> str:
        """Without the value that it rules out."""
        offer, *ruled_out = changes.RULED_OUT.split(self.text, maxsplit=1)
        return offer + "".join(re.findall(r"(?: to |[到成]).*", "".join(ruled_out))[:1])

    @cached_property
    def figure(self) -> Figure | None:
        return next(reversed(figures_in(self.offer)), None)

    def has(self, cue: re.Pattern[str]) -> bool:
        return any(cue.search(text) for text in (self.before, self.text, self.after))


def _remarks(turn: Utterance) -> list[Remark]:
    """The parts of a user's message that may change something. Most messages have none."""
    found, before = [], ""
    for sentence in turn.sentences[:_SENTENCES]:
        masked, start = sentence.masked, 0
        if len(masked) > LONGEST_FACT:
            break
        grammar = grammar_of(masked)
        for end, resume in [*(p.span() for p in changes.PAUSE.finditer(masked)), (len(masked), 0)]:
            text, so_far = masked[start:end].strip(" .!。！~"), masked[:end]
            if resume and changes.TOPIC_FIRST.match(text):
                continue
            if grammar.unreal.search(text) or grammar.hedge.search(so_far.replace("I guess", "")):
                break
            if text and not (text.endswith(("?", "？")) or grammar.question.search(text)):
                found.append(Remark(text, sentence.text, before + masked[:start], masked[end:]))
            start = resume
        before += f"{masked} "
    cues = changes.RETHINK, changes.SETTLES, changes.WITHDRAWAL
    return [r for r in found if len(r.text) <= _LONGEST_REMARK and any(map(r.has, cues))]


def with_amendment(
    turn: Utterance, findings: list[Finding], facts: Sequence[Remembered], meanings: Meanings
) -> list[Finding]:
    """A turn's `findings`, with what it puts in place of one of `facts`, given newest first."""
    if not (facts and (found := _amendment(turn, facts))):
        return findings
    quote = found.claim.quote
    same = [f for f in findings if f.claim.quote in quote or quote in f.claim.text]
    for claim in (finding.claim for finding in same if finding.claim.key):
        if claim.replaces or any(bearing(claim, old.claim, meanings) for old in facts):
            return findings  # It was plain enough as it stood.
    return [found, *(finding for finding in findings if finding not in same)]


def amended_task(
    turn: Utterance, task: Remembered, outdated: Sequence[Remembered]
) -> Finding | None:
    """The task with a turn's new figure. `outdated` are the facts that the turn has replaced."""
    target = _Target(task, turn)
    if not (task.sources and target.figures):
        return None
    for fact in (_Target(known, turn) for known in outdated):
        # The turn is about that fact, and about the task only if that repeats its figure.
        shared = [old for old in target.figures if any(map(old.equals, fact.figures))]
        given = [
            new for new in figures_in(turn.text[:_READ]) if not any(map(new.equals, fact.figures))
        ]
        if len(shared) == len(given) == 1 and given[0].kind == shared[0].kind:
            return target.restated(shared[0], given[0], given[0].text)
    remarks = [] if outdated else reversed(_remarks(turn))
    return next(filter(None, map(target.with_figure, remarks)), None)


def _amendment(turn: Utterance, facts: Sequence[Remembered]) -> Finding | None:
    if not (remarks := _remarks(turn)):
        return None
    own = [f for f in facts if f.sources and f.claim.speaker == (turn.node.name or "")]
    targets = [_Target(fact, turn) for fact in own if turn.node not in fact.sources]
    for attempt in (_Target.with_figure, _Target.without_value, _Target.with_choice):
        for remark in reversed(remarks):
            for target in targets:
                if found := attempt(target, remark):
                    return found
    return None


@dataclass(frozen=True)
class _Target:
    """A fact, or the task, that a turn may be changing."""

    known: Remembered
    turn: Utterance

    def with_figure(self, remark: Remark) -> Finding | None:
        new, offer, claim = remark.figure, remark.offer, self.known.claim
        if not new or changes.DENIAL.search(offer) or any(map(new.equals, self.figures)):
            return None
        lead, tail = without_figures(offer[: new.start]), offer[new.end :]
        rest = changes.MOVEMENT.sub("", lead)
        about, unit = _content(lead) & _content(rest), _content(tail)
        if any(word not in self.text for word in changes.TELLING.findall(f"{rest} {tail}")):
            return None
        if not about | unit <= self.words or (about and not self._is_named_by(about)):
            return None
        named = bool(about) or (claim.sole and _content(remark.before) >= self._key > set())
        fitting = [old for old in self.figures if new.resembles(old, 100 if about else _FACTOR)]
        if len(fitting) > 1:
            fitting = [old for old in fitting if unit & _content(self.text[old.end :][:8])]
        if len(fitting) != 1:
            return None
        if not (named or self._is_meant(remark, self._has_rivals(remark, fitting[0], new))):
            return None
        quote = remark.text if remark.text in remark.sentence else remark.sentence
        return self.restated(fitting[0], new, quote)

    def restated(self, old: Figure, new: Figure, quote: str) -> Finding:
        claim, text = self.known.claim, new.in_place_of(old, self.text)
        value = text if claim.key == UNKEYED else claim.value.replace(old.text, new.text)
        return self._in_its_place(
            replace(claim, text=text, value=value, quote=quote, restated=True)
        )

    def without_value(self, remark: Remark) -> Finding | None:
        """As in "Forget the budget", or "不去成都了"."""
        claim, about = self.known.claim, _content(remark.text)
        if claim.negated or not (about and changes.WITHDRAWAL.search(remark.text)):
            return None
        if self.figures:
            named = claim.sole and self._is_named_by(about)
        else:
            named = (self.is_choice or claim.key == "diet") and self._is_in(remark.text)
        return self._in_own_words(remark, "") if named and about <= self.words else None

    def with_choice(self, remark: Remark) -> Finding | None:
        claim, offer = self.known.claim, remark.offer
        new = _content(offer)
        is_slip = claim.sole and remark.has(changes.MISTAKE)
        if self.figures or remark.figure or claim.negated or not (self.is_choice or is_slip):
            return None
        if not new or new <= self.words or changes.DENIAL.search(offer):
            return None
        if changes.COMPLAINT.search(offer) or not self._is_alternative(offer, new - self.words):
            return None
        said = f"{remark.before} {remark.text[len(offer) :]} {remark.after}"
        if not (self._is_in(said) and changes.COMPLAINT.search(said)):
            if not (remark.has(changes.RETHINK) or "it is" in remark.text) or len(self.since) > 3:
                return None
            others = (name for text in self.since for name in _names(_OPENING.sub("", text)))
            is_name = not any(kind.search(offer) for kind in changes.KINDS)
            has_rivals = is_name and any(_content(name) - self.words - new for name in others)
            if not self._is_meant(remark, has_rivals):
                return None
        return self._in_own_words(remark, " ".join(changes.EMPTY.sub(" ", offer).split()))

    @cached_property
    def text(self) -> str:
        claim = self.known.claim
        return undated(claim.text).removeprefix(claim.speaker).lstrip(":： ")

    @cached_property
    def figures(self) -> list[Figure]:
        return figures_in(self.text)

    @cached_property
    def words(self) -> frozenset[str]:
        return self._subject | self._key

    @cached_property
    def _key(self) -> frozenset[str]:
        key = self.known.claim.key
        return _content(_KEYS_IN_CHINESE.get(key, key) if is_chinese(self.text) else key)

    @cached_property
    def _subject(self) -> frozenset[str]:
        return _content(without_figures(self.text))

    @cached_property
    def choice(self) -> frozenset[str]:
        """What was chosen, without what it was chosen for."""
        return _content(" ".join(_NAME.findall(self._chosen)[-2:]) or self._chosen)

    @property
    def _chosen(self) -> str:
        return _PURPOSE.sub("", self.known.claim.value or self.text)

    @property
    def is_choice(self) -> bool:
        claim = self.known.claim
        return claim.key.endswith(_CHOICES) and (
            claim.key != UNKEYED or claim.category == "decision"
        )

    @cached_property
    def _turns_since(self) -> list[Utterance]:
        """Nearest first. There are `_FAR` of them if the fact is out of reach."""
        source = self.known.sources[-1]
        return list(takewhile(lambda turn: turn.node.id != source.id, self.turn.earlier(_FAR)))

    @cached_property
    def since(self) -> list[str]:
        return [turn.text[:_READ] for turn in self._turns_since]

    def _is_named_by(self, about: frozenset[str]) -> bool:
        # "My son is now 6" names too little of "My son can't eat more than 2 eggs".
        claim = self.known.claim
        return bool(claim.sole and about & self._key) or 2 * len(about) > len(self._subject)

    def _has_rivals(self, remark: Remark, old: Figure, new: Figure) -> bool:
        """Whether another figure that `new` could replace has come up since the fact."""

        def rivals_in(texts: Iterable[str]) -> list[Figure]:
            found = (other for text in texts for other in figures_in(text))
            alike = (other for other in found if new.resembles(other, _FACTOR))
            return [other for other in alike if not any(map(other.equals, (new, *self.figures)))]

        said = [turn.text[:_READ] for turn in self._turns_since if turn.by_user]
        if rivals_in([remark.before, *said]):
            return True
        # A time that the user has asked about is a rival too, though it has no figure yet.
        if new.kind != "amount" and any(map(changes.ASKS_WHEN.search, said)):
            return True
        suggested = rivals_in(t.text[:_READ] for t in self._turns_since if not t.by_user)
        if not suggested or changes.HAS_MOVED.search(remark.text):
            return False
        if not changes.LIMIT.search(self.text) or changes.ASSERTS.search(remark.text):
            return True
        # Prices come up all the time, and a figure among them still means the limit if it is near
        # that, or above them all.
        is_near = len(suggested) > 1 and new.resembles(old, _SLIGHTLY)
        above = all(new.size > other.size for other in suggested) and new.size > old.size
        return not (above or (is_near and remark.has(changes.RETHINK)))

    def _is_meant(self, remark: Remark, has_rivals: bool) -> bool:
        """Whether a remark that names nothing points at this fact."""
        rethinks = remark.has(changes.RETHINK)
        settles = remark.has(changes.SETTLES) and not changes.SOMETHING_ELSE.search(remark.before)
        if not (rethinks or settles):
            return False
        if len(self.since) >= (_FAR if rethinks else _NEAR):
            return False
        # Nobody decides on their age. Such a fact can only have been wrong, or have moved on.
        is_given = self.known.claim.category == "identity" and not self.is_choice
        if is_given and not (remark.has(changes.MISTAKE) or remark.has(changes.BY_NOW)):
            return False
        last = self._turns_since[0].text.strip()[-_READ:] if self.since else ""
        question = re.search(r"[^.!?。！？\n]*[?？]$", last[-LONGEST_FACT:])
        if question and changes.OPEN_QUESTION.search(question[0]):
            return self._is_in(question[0]) or (remark.has(changes.UNDOES) and not has_rivals)
        return not has_rivals or (remark.has(changes.RECONSIDERS) and self._is_in(last))

    def _is_in(self, text: str) -> bool:
        if not self.figures:
            return 2 * len(self.choice & _content(text)) >= len(self.choice) > 0
        return any(old.equals(other) for old in self.figures for other in figures_in(text))

    def _is_alternative(self, offer: str, new: frozenset[str]) -> bool:
        """Whether what is offered is the same kind of thing as what was chosen."""
        if not _is_short(new):
            return False
        if any(kind.search(offer) and kind.search(self.text) for kind in changes.KINDS):
            return True
        if self.choice & _content(offer) and _is_short(self.choice):
            return True
        names = _content(" ".join(_names(offer)))
        return new <= names and any(_names(self._chosen)) and self.known.claim.key != "rule"

    def _in_own_words(self, remark: Remark, value: str) -> Finding:
        old, text = self.known.claim, remark.sentence.rstrip(".。!！")
        is_general = old.key in (UNKEYED, *(rule.key for rule in grammar_of(text).rules))
        claim = Claim(category=old.category, key=old.key, sole=old.sole, text=text, quote=text)
        return self._in_its_place(replace(claim, value=value, restated=not is_general))

    def _in_its_place(self, claim: Claim) -> Finding:
        old = self.known
        claim = replace(claim, changed=True, instead_of="", replaces=old.node.id)
        # Borrowed words must go when the message that they came from is deleted.
        lenders = old.sources[:-1] if old.claim.restated else old.sources
        return Finding(claim, (*(lenders if claim.restated else ()), self.turn.node))


def _content(text: str) -> frozenset[str]:
    """What a text names. Chinese goes by characters, as the gaps would upset its words."""
    text = changes.EMPTY.sub(" ", text)
    letters = re.sub("[\u4e00-\u9fff]", " ", text)
    han = re.findall("[\u4e00-\u9fff]", text)
    return frozenset([*han, *(term for term in terms(letters) if not term[0].isdigit())])


def _is_short(content: frozenset[str]) -> bool:
    return sum(1 if is_chinese(part) else 2 for part in content) <= 5


def _names(text: str) -> Iterator[str]:
    yield from _NAME.findall(text)
    if is_chinese(text):
        import rjieba

        tagged = rjieba.tag(well_formed(text))
        yield from (word for word, tag in tagged if tag in ("ns", "nr", "nt", "nz"))
