"""Finds facts by rule: what the user stated, said twice, or confirmed when asked."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from moorline.graph.node import Node
from moorline.memory.claim import Claim, Finding, denies, gist, is_chinese, numbers, overlap
from moorline.memory.clauses import LONGEST_FACT, Clause, clauses_in, clauses_of
from moorline.memory.grammars import pattern
from moorline.memory.speech import Sentence, own_sentences
from moorline.text.terms import fold

_MOST_PER_MESSAGE = 12
_REPEAT_REACH = 40
"""How many messages back a remark may have been made for a second mention to confirm it."""
_SHORTEST_COPY = 30

_ASSERTION = pattern(
    r"""^(?!(?:it|that|this|there|these|those|you|they|he|she)\b)(?:[\w'-]+ ){1,5}
    (?:is|are|has|have|runs?|uses?|needs|costs?|starts?|ends?|opens?|closes?|goes|takes|lives)\b
    |^(?![这那它他她你您]).{2,12}?(?:(?<![就还但可要总])是|(?<![没还所])有|使?用|(?<!现)在|位于
    |属于).{2}"""
)
_WISH = pattern(
    r"""\b(?:want|need|would|will|hope|wondering|looking|thinking|thanks?|please|today|tonight
    |question|been|heard|excited|glad)\b|['’](?:ll|d)\b|吧$|想|要|帮|请|找|推荐|谢|希望|今天|最好
    |给我|知道|问"""
)
_YES = pattern(
    r"""(?:(?:yes|yeah|yep|correct|right|exactly|confirmed|that['’]?s (?:right|correct)|thanks
    |对的?|是的?|没错|确认|正确|嗯+|谢谢)[\s,.!，。！]*)+"""
)
_CHECK = pattern(
    r"""(?:(?:so|(?:just )?to (?:confirm|be sure)|let me confirm|所以|也就是说|那么?
    |我?再?(?:[跟和向][您你])?确认一下)[,:，：]?\s*)?(?P<fact>.{6,200}?)[,.，。]\s*
    (?:(?:is that )?(?:right|correct)|[对是][吗吧]|对不对|没错吧)[?？]
    |(?:just )?to confirm[,:] (?P<restated>.{6,200}?)[.?]"""
)
_INQUIRY = pattern(
    r"""what(?:['’]s| is) your (?P<thing>[\w ]{3,30})\?$
    |[您你]的?(?P<han>\w{2,6}?)(?:大概|大约)?是?(?:多少|什么)呢?[？?]$"""
)
_FIRST_PERSON = {
    "you are": "I am",
    "you're": "I am",
    "your": "my",
    "you": "I",
    "您": "我",
    "你": "我",
}
_SECOND_PERSON = pattern(r"\b(?:you are|you're|your|you)\b|[您你]")


@dataclass(frozen=True)
class Utterance:
    """A message, read once for everything that wants to know what it says."""

    node: Node
    previous: "Utterance | None" = None

    @property
    def by_user(self) -> bool:
        return self.node.role == "user"

    @cached_property
    def text(self) -> str:
        return "" if self.node.deleted or self.node.locked else self.node.content

    @cached_property
    def sentences(self) -> list[Sentence]:
        """A user's own words, less what they copied from the message before."""
        if not self.by_user:
            return []
        before = self.previous.text if self.previous and not self.previous.by_user else ""
        return [
            sentence
            for sentence in own_sentences(self.text)
            if len(sentence.text.encode(errors="replace")) < _SHORTEST_COPY
            or sentence.text not in before
        ]

    @cached_property
    def clauses(self) -> list[Clause]:
        return clauses_in(self.sentences)

    @cached_property
    def remarks(self) -> list[Claim]:
        """Plain statements that are no fact as long as they are made only once."""
        return [
            Claim(
                category="decision",
                key="confirmed",
                text=clause.text,
                quote=clause.text,
                negated=denies(clause.text),
            )
            for clause in self.clauses
            if clause.mood == "states"
            and not clause.claim
            and len(clause.text) <= LONGEST_FACT
            and _ASSERTION.match(clause.text)
            and not _WISH.search(clause.text)
            and len(gist(clause.text)) >= 3
        ]

    def parse(self) -> None:
        """Do now the slow part of reading it."""
        _ = self.clauses, self.remarks

    def earlier(self, reach: int) -> Iterator["Utterance"]:
        """The turns before this one, nearest first."""
        turn = self.previous
        while turn and reach:
            yield turn
            turn, reach = turn.previous, reach - 1


def turns_of(nodes: Sequence[Node]) -> list[Utterance]:
    """Link consecutive messages of one path."""
    turns: list[Utterance] = []
    for node in nodes:
        turns.append(Utterance(node, turns[-1] if turns else None))
    return turns


def facts_in(turn: Utterance, claims: Iterable[Claim]) -> list[Finding]:
    """The `claims` that a turn states, and what it confirms."""
    if not turn.by_user:
        return []
    stated = [Finding(claim, (turn.node,)) for claim in dict.fromkeys(claims)]
    again = [f for f in _said_again(turn) if not any(s.claim.covers(f.claim) for s in stated)]
    return [*stated, *again, *([] if stated else _answered(turn))][:_MOST_PER_MESSAGE]


def _said_again(turn: Utterance) -> Iterator[Finding]:
    # Sending a message again, because no reply came, confirms nothing.
    if not turn.previous or turn.previous.by_user:
        return
    for remark in turn.remarks:
        for before in turn.earlier(_REPEAT_REACH):
            if before.node.name == turn.node.name and any(
                overlap(remark.gist, first.gist) >= 0.75
                and (remark.numbers, remark.negated) == (first.numbers, first.negated)
                for first in before.remarks
            ):
                yield Finding(remark, (before.node, turn.node))
                break


def _answered(turn: Utterance) -> Iterator[Finding]:
    """A "yes" to "So your budget is $500, right?", or a bare "$500" to "What is your budget?"."""
    asker, answer = turn.previous, turn.text.strip()
    if not asker or asker.node.role != "assistant" or len(answer) > 40:
        return
    closing = [sentence.text for sentence in own_sentences(asker.text[-600:])[-2:]]
    if not closing:
        return
    sources = (asker.node, turn.node)
    if _YES.fullmatch(answer):
        check = _CHECK.fullmatch(closing[-1]) or _CHECK.fullmatch(" ".join(closing))
        if check and (quote := check["fact"] or check["restated"]) in asker.text:
            text = _SECOND_PERSON.sub(lambda word: _FIRST_PERSON[fold(word[0])], quote)
            claims = [clause.claim for clause in clauses_of(text) if clause.claim]
            for claim in claims or [Claim(category="decision", key="confirmed", text=text)]:
                yield Finding(replace(claim, quote=quote), sources)
    elif (inquiry := _INQUIRY.search(closing[-1])) and numbers(answer):
        thing = inquiry["thing"] or inquiry["han"]
        text = f"我的{thing}是{answer}" if is_chinese(thing) else f"My {thing} is {answer}"
        for clause in clauses_of(text):
            if clause.claim:
                yield Finding(replace(clause.claim, quote=answer), sources)
