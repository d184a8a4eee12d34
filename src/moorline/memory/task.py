"""The task: taken from the opening request, and kept until it is changed, finished or forgotten."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import groupby

from moorline.drift.cues import VAGUE_TERMS
from moorline.graph.node import Node
from moorline.memory.changes_of_mind import amended_task
from moorline.memory.claim import Claim, is_chinese
from moorline.memory.clauses import Clause
from moorline.memory.dating import dated
from moorline.memory.facts import Utterance
from moorline.memory.grammars import pattern
from moorline.memory.ledger import Ledger
from moorline.memory.remembered import Remembered
from moorline.memory.requests import asks_for_work, sets_out
from moorline.text.terms import terms
from moorline.text.tokens import Tokenizer, fitting_length

TASK_TOKENS = 200
LAPSE = 100
"""An inferred task lapses when this many messages in a row have not touched its subject."""
_LAPSE_AFTER_ABSENCE, _ABSENCE = 16, timedelta(days=3)
"""Or this many, if the subject was last touched this long ago."""
_OPENING = 8
"""For this many messages at the start, or after a task is finished, any request sets the task."""
_STILL_ON_IT = 4
_LEAD_CHARACTERS = 160

_SMALL_TALK = frozenset(
    terms("""morning afternoon evening doing going ask quick assistant name meet nice chat talk
    task goal 早上 下午 晚上 在吗 咨询 请教 问问 聊聊 聊天 任务 目标 小忙""")
)
# A message that only says that questions are coming names no subject.
_ANNOUNCEMENT = pattern(
    r"""\b(?:a (?:few|couple|bunch|lot|number)(?: of)?|some|several|many|(?:lots|loads|tons|all
    \ (?:sorts|kinds)) of) (?:[\w-]+,? ){0,2}(?:questions|things|stuff|bits|odds and ends)\b
    (?! (?:about|on|for (?!you)|regarding|to (?!ask|run|go|talk|discuss)))|\bpick your brains?$
    |(?:不少|[一有]些|[好很许]多|[几一]个|有个|一?堆|[一有]点儿?)[^，。]{0,6}?(?:事情?儿?|问题|东西)
    (?:[想要得]|需要)*(?:问|请教|咨询|麻烦|[跟和找][你您]|请?[你您]帮)[问你您聊说一下忙]*$
    |[问教询]你?(?:[一几]?[些个点])[^，。]{0,5}(?:事情?|问题)$|随便[聊问]|闲聊"""
)
_CHANGE = pattern(
    r"""\b(?:(?:new|next|different) (?:task|goal|project)\b(?: ?[:,.-]| is| for you)
    |change of plans?
    |(?:the|my|our|your) (?:task|goal) (?:now is|is now|has changed)
    |(?<!n't )(?<!not )(?<!I )(?<!never )(?:forget|scrap|drop|abandon) (?:about |all )?(?:that|it
    |this|the|my)\b
    |never ?mind|let's (?:switch|move on) to|(?:work on|help me) .{3,80} instead|instead,? (?:help
    |let's))
    |新的?(?:任务|目标)|换一?个(?:任务|目标)|(?:任务|目标|计划)(?:改|变|有变)|算了
    |不[做写搞弄办去买]了
    |先?[不别]管.{0,10}了|先放一?放|取消了"""
)
_CANCEL = pattern(
    r"""\b(?<!n't )(?<!not )(?<!I )(?:forget|scrap|abandon|never ?mind) (?:about )?(?:the|my)\b
    |\b(?:is|was|been|got) (?:cancell?ed|called off)|不[做写搞弄办去买]了|取消了"""
)
_FINISH = pattern(
    r"""\b(?:(?:we|I)(?:'re|'m| are| am) (?:all )?(?:done|finished)|all (?:done|set|sorted)
    |that(?:'s| is| will be|'ll be) (?:all|everything)(?= for| I need|\W*$|,)
    |(?:is|'s|are|been|task|problem|issue) (?:now |all )?(?:done|finished|completed?|solved
    |resolved)
    |(?:I|we)(?:'ve| have)? (?:finished|completed|submitted|shipped))\b
    |(?:搞定|完成|解决|做完|写完|办好|办完|弄好|订好|结束)[了啦]|任务(?:完成|结束)|已经?(?:完成
    |解决)
    |就这些|到此为止|没有?(?:别的|其[他它])(?:问题|事|需要)了"""
)
_WHOLE = pattern(
    r"\b(?:task|goal|project|everything|all)\b|任务|目标|全部|都|就这些|到此为止|别的|其[他它]"
)
_PART = pattern(
    r"""\b(?:not|n't|when|once|until|after|almost|nearly|first|part|step|section|chapter|half
    |next)\b
    |没(?!有?(?:别|其))|还|第.|部分|一半|之后|以后|接下来|下一"""
)


@dataclass(frozen=True, slots=True)
class Intent:
    """What one message does to the task."""

    request: Claim | None = None
    undertakes: bool = False
    """It sets out on a piece of work, and is not just a question."""
    changes: bool = False
    closing: str = ""
    """The words in which it calls something finished or off."""


def intent_of(turn: Utterance, facts: Collection[Clause]) -> Intent:
    """`facts` are the clauses that are kept as facts, and so are no part of a task."""
    clauses = turn.clauses
    if not clauses:
        return Intent()
    closing = next(filter(_closes, clauses), None)
    live = [c for c in clauses if c not in facts and c is not closing and not _is_aside(c)]
    goals = [clause for clause in live if sets_out(clause)]
    asks = goals or [clause for clause in live if asks_for_work(clause)]
    request = None
    if asks and _subject(text := _joined(clauses, live, asks[0], facts)):
        request = Claim(type="task", key="task", text=text, quote=asks[0].text)
    changes = any(_CHANGE.search(c.sentence.masked) for c in clauses if c.mood != "doubts")
    return Intent(request, bool(goals), changes, closing.text if closing else "")


def _closes(clause: Clause) -> bool:
    text = clause.text.replace("’", "'")
    if clause.mood != "states" or _PART.search(clause.sentence.masked):
        return False
    return bool(_FINISH.search(text) or _CANCEL.search(text))


def _is_aside(clause: Clause) -> bool:
    """A greeting, small talk, or the dismissal of what came before."""
    if _ANNOUNCEMENT.search(clause.text) and not sets_out(clause):
        return True
    if sets_out(clause) or asks_for_work(clause):
        return False
    return not _subject(clause.text) or bool(_CHANGE.search(clause.text))


def _joined(
    clauses: list[Clause], kept: list[Clause], request: Clause, facts: Collection[Clause]
) -> str:
    """The request, a little of what leads to it, and what follows. Facts are kept on their own."""
    at = kept.index(request)
    # What shares a sentence with a fact mostly explains that fact.
    with_facts = {clause.sentence for clause in facts} - {request.sentence}
    lead = [c for c in kept[max(at - 2, 0) : at] if c.sentence not in with_facts]
    wanted = {*kept[at:], *(lead if sum(len(c.text) for c in lead) <= _LEAD_CHARACTERS else ())}
    stop, gap = ("。", "") if is_chinese(request.text) else (".", " ")
    pieces = []
    for (sentence, is_wanted), group in groupby(clauses, lambda c: (c.sentence, c in wanted)):
        if is_wanted:
            run = list(group)
            start, end = run[0].start, run[-1].start + len(run[-1].text)
            mark = sentence.text[end : end + 1]
            pieces.append(sentence.text[start:end] + (mark if mark in ("?", "？") else stop))
    return gap.join(pieces).removesuffix(stop)


def _subject(text: str) -> frozenset[str]:
    return frozenset(terms(text[:2000])) - VAGUE_TERMS - _SMALL_TALK


def _touches(subject: frozenset[str], node: Node) -> bool:
    # An assistant says much, and so meets a few of any subject's words by chance.
    needed = min(math.ceil(len(subject) / 4), 3) + 2 * (node.role != "user")
    met = {term for passage in node.passages[:4] for term in passage.terms.split()} & subject
    return node.role in ("user", "assistant") and len(met) >= min(needed, len(subject))


class TaskKeeper:
    """Follows the task along consecutive messages of one branch."""

    def __init__(self, ledger: Ledger, count: Tokenizer) -> None:
        self._ledger, self._count = ledger, count
        latest = [*ledger.standing("task"), *ledger.standing("task", "ended")]
        self._latest = max(latest, key=lambda known: known.node.seq, default=None)
        self._silence: int | None = None
        self._about = _subject(self._latest.claim.text) if self._latest else frozenset()

    def read(self, turn: Utterance, intent: Intent, outdated: Sequence[Remembered]) -> None:
        """`outdated` are the facts that the turn has replaced."""
        node, latest = turn.node, self._latest
        if latest and (
            node in latest.sources or (not latest.sources and latest.node.seq > node.seq)
        ):
            return  # It was read before, or the caller has had a later word.
        task = latest if latest and latest.claim.status == "active" else None
        silence = self._silence_before(turn) if task else 0
        self._silence = 0 if task and _touches(self._about, node) else silence + 1
        if not turn.by_user:
            return
        inferred = bool(task and task.sources)
        fresh_start = bool(node.shift and node.shift.chosen and (inferred or not task))
        closed = bool(task and self._is_closed(intent.closing, silence))
        if request := intent.request:
            if task:
                # "Never mind, explain the second one" drops a question, not the task.
                other = not self._about & _subject(request.text)
                takes = closed or (intent.changes and (intent.undertakes or other))
            else:
                takes = intent.changes or self._is_open_to(intent, node)
            if takes or fresh_start:
                request = self._shortened(request, node)
                if not self._ledger.bars(request, [node]):
                    self._write(request, [node])
                    return
        if closed or (task and fresh_start):
            self._end(node, "finished", intent.closing)
        elif inferred and self._is_forgotten(turn, self._silence):
            self._end(node, "lapsed", "")
        elif task and (amended := amended_task(turn, task, outdated)):
            claim = self._shortened(amended.claim, node)
            if not self._ledger.bars(claim, amended.sources):
                self._write(claim, amended.sources)

    def _silence_before(self, turn: Utterance) -> int:
        if self._silence is None:
            origin = self._latest.sources if self._latest else ()
            self._silence = 0
            for before in turn.earlier(LAPSE):
                if before.node in origin or _touches(self._about, before.node):
                    break
                self._silence += 1
        return self._silence

    def _is_forgotten(self, turn: Utterance, silence: int) -> bool:
        if not _LAPSE_AFTER_ABSENCE <= silence < LAPSE:
            return silence >= LAPSE
        *_, last_touch = turn.earlier(silence)
        return turn.node.at - last_touch.node.at >= _ABSENCE

    def _is_closed(self, closing: str, silence: int) -> bool:
        """Whether it is the task that is called finished, and not some digression."""
        if not closing:
            return False
        named = _subject(_CANCEL.sub(" ", _FINISH.sub(" ", closing)))
        if named & self._about or "task" in closing.lower() or "任务" in closing:
            return True
        return not named and (silence <= _STILL_ON_IT or bool(_WHOLE.search(closing)))

    def _is_open_to(self, intent: Intent, node: Node) -> bool:
        latest, depth = self._latest, self._ledger.editor.graph.depth
        if not latest:
            return intent.undertakes or depth(node) < _OPENING
        if not latest.sources:  # The caller cleared it.
            return intent.undertakes
        just_finished = depth(node) - depth(latest.sources[-1]) < _OPENING
        return intent.undertakes or (just_finished and latest.claim.key == "finished")

    def _shortened(self, request: Claim, node: Node) -> Claim:
        text = dated(request.text, node.at.date())
        if self._count(text) > TASK_TOKENS:
            text = f"{text[: fitting_length(text, TASK_TOKENS - 2, self._count)].rstrip()}…"
        return replace(request, text=text, quote=request.quote[: len(text)])

    def _end(self, node: Node, how: str, quote: str) -> None:
        # It says nothing of the task, whose own source may be deleted one day.
        text = "任务已结束。" if is_chinese(node.content) else f"The task has {how}."
        self._write(Claim(type="task", status="ended", key=how, text=text, quote=quote), [node])

    def _write(self, claim: Claim, sources: Sequence[Node]) -> None:
        ledger = self._ledger
        older: list[Remembered] = [*ledger.standing("task"), *ledger.standing("task", "ended")]
        self._latest = written = ledger.write(claim, sources, older)
        self._about, self._silence = _subject(claim.text), 0
        for newer in ledger.later("task"):
            ledger.supersede(newer, written)
