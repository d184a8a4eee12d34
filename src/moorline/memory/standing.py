"""Finds the facts that no rule knows the wording of, and makes each fact stand on its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from moorline.embed.embedder import Embedder
from moorline.memory.claim import UNKEYED, Claim, gist, is_chinese
from moorline.memory.classifier import categories
from moorline.memory.clauses import LONGEST_FACT, Clause, grammar_of, is_fleeting
from moorline.memory.facts import Utterance
from moorline.memory.grammars import pattern
from moorline.memory.requests import asks_for_work, orders, sets_out
from moorline.memory.revision import figures, given_up, key_of_move, tells_of_change

# What these people say binds the user, so passing it on is no gossip.
_INSTRUCTED = pattern(
    r"""^(?:(?:my|our|the) )?(?:[\w-]+ ){0,2}?(?:doc(?:tor)?|gp|physio|surgeon|vet|\w{3,}ist
    |\w+[ct]ian|midwife|nurse|coach|trainer|lawyer|solicitor|accountant|landl(?:ord|ady)|lease
    |contract|policy|rules|legal|compliance|security|finance|insurer|bank|boss|manager|client
    |supervisor|advis[oe]r|professor|school|council|agreement|arrangement|visa)s? (?:\w+ ){0,2}
    (?:said|says|told|tells|asked)\b|^I(?:'ve been| have been| was|'m| am) (?:told|asked)\b
    |^(?:我[们家]?的?)?\w{0,4}?(?:医生|大夫|[中牙兽]医|[疗复养药律]师|教练|房东|物业|合同|法务|公司
    |老板|领导|甲方|客户|导师|学校)\w{0,4}?(?:说|告诉)"""
)
_FOR_A_WHILE = pattern(r"for now|at the moment|暂时|这次")
_SUPPOSED = pattern(r"^(?:if|unless|what if)\b|如果|假如|要是|万一")
_POINTS_BACK = pattern(
    r"""\b(?:them|they|(?:of|with|has|have|contains?|containing|eat|use|touch|avoid|near|change)
    \ (?:it|that|those|these|any)(?=$|,| in\b| again| at all| or\b))\b|^(?:s?he|it|his|her)\b(?!'s)
    |\b(?:to|can't|cannot|not|never|won't) (?:upgrade|update|change|switch|migrate|move|replace)$
    |^[他她它]|它|(?:这|那)(?:些|类|种|个|东西)
    |^\w{0,2}?(?<!都)[不没别].{0,3}(?:升级|更新|[换改动碰用吃喝])了?$"""
)
_BY_THEMSELVES_VAGUE = ("rule", "habit")


@dataclass(frozen=True, slots=True)
class Span:
    """Consecutive clauses of one message."""

    turn: Utterance
    first: int
    last: int

    @property
    def clauses(self) -> list[Clause]:
        return self.turn.clauses[self.first : self.last + 1]

    @property
    def quote(self) -> str:
        """Its words in its last sentence, exactly as they were written."""
        return self._pieces()[-1]

    @property
    def text(self) -> str:
        pieces = self._pieces()
        return ("。" if is_chinese(pieces[0]) else ". ").join(pieces)

    def _pieces(self) -> list[str]:
        pieces = []
        for sentence, group in groupby(self.clauses, lambda clause: clause.sentence):
            run = list(group)
            pieces.append(sentence.text[run[0].start : run[-1].start + len(run[-1].text)])
        return pieces

    def with_context(self) -> "Span":
        """Itself, with the statement before it if it cannot be understood without that."""
        clauses, first = self.turn.clauses, self.first
        own = clauses[first]
        leans = _POINTS_BACK.search(own.text.replace("’", "'"))
        vague = own.claim and own.claim.key in _BY_THEMSELVES_VAGUE
        # A value that may be replaced one day is not copied into another fact.
        while first and _is_statement(before := clauses[first - 1]) and not _is_sole(before):
            beside = before.sentence == clauses[first].sentence and not _is_kept(before)
            if not ((leans and first == self.first) or (beside and (leans or vague))):
                break
            if len(replace(self, first=first - 1).text) > LONGEST_FACT:
                break
            first -= 1
        return replace(self, first=first)


def claims_in(turns: Sequence[Utterance], embedder: Embedder | None) -> list[dict[Clause, Claim]]:
    """For each turn, the claim that each of its clauses is part of. It may embed."""
    unclaimed = [list(open_spans(turn)) for turn in turns]
    standing = categories([span.text for spans in unclaimed for span in spans], embedder)
    found = []
    for turn, spans in zip(turns, unclaimed, strict=True):
        claims = {clause: clause.claim for clause in turn.clauses if clause.claim}
        for span in spans:
            claims |= _judged(span, standing.get(span.text))
        for at, clause in enumerate(turn.clauses):
            if clause.claim and _is_kept(clause) and not clause.claim.sole:
                claims |= _widened(Span(turn, at, at), clause.claim, claims)
        found.append({clause: claims[clause] for clause in turn.clauses if clause in claims})
    return found


def open_spans(turn: Utterance) -> Iterator[Span]:
    """Within each sentence, the runs of statements in which the rules found nothing to keep."""
    clauses = turn.clauses
    for _, group in groupby(range(len(clauses)), lambda at: clauses[at].sentence):
        sentence = list(group)
        for is_open, indexes in groupby(sentence, lambda at: _is_open(clauses[at])):
            run = list(indexes)
            # An instruction by itself may be a standing one. Beside a statement, it is the errand.
            while len(run) > 1 and asks_for_work(clauses[run[-1]]):
                run.pop()
            span = Span(turn, run[0], run[-1])
            if is_open and len(span.text) <= LONGEST_FACT and len(gist(span.text)) > 1:
                yield span


def _is_open(clause: Clause) -> bool:
    if _is_kept(clause) or not _is_statement(clause):
        return False
    if is_fleeting(_FOR_A_WHILE.sub("", clause.text)):
        return False
    return not grammar_of(clause.text).plain(clause.text).past


def _is_statement(clause: Clause) -> bool:
    if clause.mood == "asks" or sets_out(clause) or orders(clause):
        return False
    if clause.mood == "states":
        return True
    said = clause.sentence.masked[: clause.start + len(clause.text)]
    if len(said) > LONGEST_FACT or grammar_of(said).hedge.search(said) or _SUPPOSED.search(said):
        return False
    return any(_INSTRUCTED.match(said[start:]) for start in _openings(said))


def _openings(sentence: str) -> Iterator[int]:
    grammar = grammar_of(sentence)
    for start in (0, *(joint.end() for joint in grammar.joint.finditer(sentence))):
        lead = grammar.lead.match(sentence[start:])
        yield start + (lead.end() if lead else 0)


def _is_kept(clause: Clause) -> bool:
    return bool(clause.claim and not clause.claim.dependent)


def _is_sole(clause: Clause) -> bool:
    return bool(clause.claim and clause.claim.sole)


def _judged(span: Span, category: str | None) -> dict[Clause, Claim]:
    if ruled := next((clause for clause in span.clauses if clause.claim), None):
        # The rules understood it, but would keep it only to correct something.
        if not (category and ruled.claim and ruled.claim.key):
            return {}
        claim = replace(ruled.claim, text=span.text, quote=span.quote, dependent=False)
        return dict.fromkeys(span.clauses, claim)
    if key := key_of_move(span.text):
        moved = Claim(category="identity", key=key, text=span.text, quote=span.quote)
        return dict.fromkeys(span.clauses, replace(moved, sole=True, changed=True))
    changed = tells_of_change(span.clauses[0].sentence.masked)
    rival = given_up(span.text)
    if not (category or rival or (changed and figures(span.text))):
        return {}
    whole = span.with_context()
    claim = Claim(
        category=category or "decision",
        key=UNKEYED,
        text=whole.text,
        quote=span.quote,
        value=whole.text if whole != span else "",
        changed=changed,
        instead_of=rival,
        dependent=not category,
    )
    return dict.fromkeys(span.clauses, claim)


def _widened(span: Span, claim: Claim, claims: dict[Clause, Claim]) -> dict[Clause, Claim]:
    """A rule's claim with its context, which then needs no fact of its own."""
    whole = span.with_context()
    leans = _POINTS_BACK.search(span.text.replace("’", "'"))
    if whole == span or (not leans and any(clause in claims for clause in whole.clauses[:-1])):
        return {}
    wider = replace(claim, text=whole.text, value=whole.text if leans else claim.value)
    context = [clause for clause in whole.clauses if not clause.claim]
    return dict.fromkeys((*context, *span.clauses), wider)
