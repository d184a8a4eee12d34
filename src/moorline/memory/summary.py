"""The rolling summary: a few quoted entries a section, merged with new turns each round."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from moorline.graph.node import Node
from moorline.memory.claim import Claim, Finding, gist, is_chinese, numbers, overlap
from moorline.memory.clauses import LONGEST_FACT
from moorline.memory.facts import Utterance
from moorline.memory.grammars import pattern
from moorline.memory.ledger import Ledger
from moorline.memory.remembered import Remembered
from moorline.memory.speech import own_sentences
from moorline.text.terms import words

SECTION_SIZES = {"profile": 4, "confirmed_fact": 8, "open_question": 5, "policy": 5}
_QUESTION_LIFE = 200
"""An open question that is this many messages old has been let go."""
_OPENING = 500
"""A reply says early what was done, refused or put off. The rest is mostly explanation."""
_MESSAGES_PER_ENTRY = 10
"""A round adds to each section at most one entry for so many messages, and one more."""

_BACKGROUND = pattern(
    r"""^(?:I|we)(?:['’]ve| have) been (?!thinking|wondering|meaning|trying|looking|having|feeling)
    \w+ing .* (?:for (?:\w+ ){1,3}years?|since \d)|^I (?:grew up|was born|studied|graduated|speak
    |majored|own|drive an?|teach)\b|^my (?:wife|husband|partner|son|daughter|mum|mom|dad) (?:is an?
    |works|lives)\b|^我(?:毕业于|出生|从小|会说|学的是|开的是|用的是|是.{1,8}(?:用户|会员|客户))"""
)
_EVENT = pattern(
    r"""^(?:I|we)(?:['’]ve| have)?(?: just| already| recently| finally)? (?:booked|paid|ordered
    |signed|bought|reserved|submitted|cancell?ed|renewed|transferred|was charged|were charged)\b
    |^(?:my|our|the) (?:\w+ ){0,3}(?:bill|invoice|order|estimate|quote|balance|refund|contract)\b
    |(?:订|买|付|交|签|扣|转|退|充|花)(?:了|好了)|已经?(?:预订|支付|提交|下单|签)|账单|订单"""
)
_DONE = pattern(
    r"""\b(?:your (?:\w+ ){1,4}ha(?:s|ve) been|I(?:['’]ve| have)) (?:successfully |now )?(?:booked
    |cancell?ed|refunded|issued|submitted|scheduled|processed|reserved|approved|upgraded|confirmed
    |(?:changed|updated|moved) (?:your|to))\b
    |已经?(?:成功)?(?:[为帮给][您你](?!推荐|找|查|整理|列)|提交|办理|受理|退款|取消|预订|开通
    |生效)"""
)
_POLICY = pattern(
    r"""\b(?:(?:our|company|\w+['’]s|refund|return|cancellation|baggage|warranty) policy
    \ (?:is|says|states|allows|requires|does)|(?:according to|under|per) (?:the|our|your|company)
    \ (?:\w+ ){0,2}(?:policy|terms|contract|agreement|regulations)|non-refundable
    |(?:refund|return|cancel|exchang)\w* .{0,40}within \d+ (?:\w+ )?(?:days|hours))\b
    |(?:根据|按照?|依据).{0,15}(?:规定|政策|条款|协议|规则|合同)|(?:政策|条款|合同|公司)(?:规定
    |要求)
    |政策是
    |\d+ ?(?:天|日|小时)[以之]?内.{0,10}(?:退|换|取消)|不予退|不支持退|违约金"""
)
_UNANSWERED = pattern(
    r"""\b(?:(?:I|we)(?:['’]ll| will) (?:get back|look into|find out|follow up|check (?:with|and|on)
    |let you know|escalate)|I (?:don['’]t|do not) know (?:yet|when)|I['’]m not sure (?:yet|when
    |whether)
    |(?:can['’]t|cannot|unable to) (?:confirm|tell) |still (?:pending|being|under review))
    |(?:稍后|尽快|之后|核实后|确认后|查到后).{0,6}(?:回复|答复|告知|通知|联系)|(?:暂时|目前|还)
    (?:无法|不能)(?:确[认定]|查)
    |(?:需要|正在|还在)(?:进一步)?(?:核实|审核)|待确认"""
)
_UNDECIDED = pattern(
    r"""\b(?:(?:I|we) (?:still (?:need|have) to|haven['’]t(?: yet)?) (?:decided?|confirm(?:ed)?)
    |(?:still )waiting (?:for|on)|open question|to be (?:decided|confirmed))\b
    |还没有?(?:定|决定|确定|想好|到账|收到)|待定"""
)
_SETTLED = pattern(
    r"""\b(?:decided|resolved|solved|arrived|received|sorted|never ?mind)\b|到账了|收到了|解决了
    |定了|决定"""
)
_OBJECT_LEFT_OUT = pattern(r"^(?:\S+ ){2,3}(?:it|them)\b")
_POINTS_BACK = pattern(r"(?:it|this|that|these|those|they)\b|[这那它]")


@dataclass(slots=True)
class Round:
    """What some consecutive messages add to the summary."""

    turns: Sequence[Utterance]
    entries: list[Finding] = field(default_factory=list)
    settled: dict[str, Node] = field(default_factory=dict)
    """The ids of entries that no longer hold, each with the message that says so."""


def entry(category: str, quote: str, text: str = "") -> Claim:
    subject = [word for word in dict.fromkeys(words(text or quote)) if not word.isdigit()]
    key = " ".join(sorted(sorted(subject, key=len, reverse=True)[:3], key=subject.index))
    return Claim(type="summary", category=category, key=key, text=text or quote, quote=quote)


def summarise(turns: Sequence[Utterance], unanswered_last: bool) -> Round:
    """Pick sentences by rule. With `unanswered_last`, a closing question counts as left open."""
    found = Round(turns)
    for turn in turns:
        if turn.by_user:
            found.entries += (Finding(claim, (turn.node,)) for claim in _from_user(turn))
        elif turn.node.role == "assistant":
            found.entries += _from_assistant(turn)
    if unanswered_last and (question := _question(turns[-1])):
        found.entries.append(Finding(question, (turns[-1].node,)))
    return found


def _from_user(turn: Utterance) -> Iterator[Claim]:
    # What a fact already holds is not said again here, where it could outlive a correction.
    for clause in turn.clauses:
        text = clause.text
        if clause.claim or clause.mood == "asks" or len(text) > LONGEST_FACT or len(gist(text)) < 2:
            continue
        if _UNDECIDED.search(text):
            yield entry("open_question", text)
        elif clause.mood != "states" or _POINTS_BACK.match(text):
            continue
        elif _POLICY.search(text):
            yield entry("policy", text)
        elif _BACKGROUND.search(text):
            yield entry("profile", text)
        elif _EVENT.search(text) and numbers(text) and not _OBJECT_LEFT_OUT.search(text):
            yield entry("confirmed_fact", text)


def _from_assistant(turn: Utterance) -> Iterator[Finding]:
    text = turn.text[:_OPENING]
    if _UNANSWERED.search(text):
        asker = next((before for before in turn.earlier(20) if before.by_user), None)
        if asker and (question := _question(asker)):
            yield Finding(question, (asker.node, turn.node))
    if _DONE.search(text) or _POLICY.search(text):
        for sentence in own_sentences(turn.text[: _OPENING + LONGEST_FACT]):
            said = sentence.text
            if len(said) <= LONGEST_FACT and not said.endswith(("?", "？", ":", "：")):
                if _POLICY.search(sentence.masked):
                    yield Finding(entry("policy", said), (turn.node,))
                elif _DONE.search(sentence.masked):
                    yield Finding(entry("confirmed_fact", said), (turn.node,))


def _question(turn: Utterance) -> Claim | None:
    asked = [c for c in turn.clauses if c.mood == "asks" and len(c.text) <= LONGEST_FACT]
    best = max(asked, key=lambda clause: len(gist(clause.text)), default=None)
    if not best or len(gist(best.text)) < 2:
        return None
    return entry("open_question", best.text, best.text + ("？" if is_chinese(best.text) else "?"))


def merge(ledger: Ledger, new: Round) -> None:
    """Fold a round into the branch's summary. Nothing in it may repeat an outdated value."""

    def is_stale(claim: Claim) -> bool:
        return any(
            _about_one_thing(old, claim) for old in ledger.branch.outdated_within(claim.gist)
        )

    last = new.turns[-1].node
    for known in ledger.standing("summary"):
        reason = new.settled.get(known.node.id) or _answer_to(known.claim, known.sources, new)
        age = ledger.editor.graph.depth(last) - ledger.editor.graph.depth(known.sources[-1])
        expired = known.claim.category == "open_question" and age > _QUESTION_LIFE
        if reason or expired or is_stale(known.claim):
            ended = Claim(type="summary", status="ended", text="No longer in the summary.")
            ledger.write(ended, [reason or last], [known])
    room = len(new.turns) // _MESSAGES_PER_ENTRY + 1
    for category, size in SECTION_SIZES.items():
        fresh = [
            finding
            for finding in new.entries
            if finding.claim.category == category
            and not _answer_to(finding.claim, finding.sources, new)
            and not is_stale(finding.claim)
            and not ledger.branch.is_covered(finding.claim)
            and not ledger.bars(finding.claim, finding.sources)
        ]
        for finding in fresh[-min(size, max(room, 3)) :]:
            _enter(ledger, finding, size)


def _enter(ledger: Ledger, finding: Finding, size: int) -> None:
    claim = finding.claim
    section = [
        known
        for known in ledger.standing("summary", claim.status)
        if known.claim.category == claim.category
    ]
    similar = [known for known in section if overlap(known.claim.gist, claim.gist) >= 0.6]
    if any(known.claim.gist == claim.gist for known in similar):
        return
    if claim.status == "uncertain":
        if len(section) < size:
            ledger.write(claim, finding.sources)
        return
    # Two orders are worded alike too. One is an update of the other only if no number parts them.
    leaving: list[Remembered] = [
        known
        for known in similar
        if claim.category == "policy" or known.claim.numbers <= claim.numbers
    ]
    staying = [known for known in section if known not in leaving]
    ledger.write(claim, finding.sources, leaving + staying[: max(len(staying) + 1 - size, 0)])


def _about_one_thing(fact: Claim, claim: Claim) -> bool:
    """A bare number is too little to go by."""
    return bool(fact.gist - fact.numbers) or len(gist(fact.text) & claim.gist) > len(fact.gist)


def _answer_to(claim: Claim, sources: Sequence[Node], new: Round) -> Node | None:
    """The message that settles an open question, if the round has one."""
    if claim.category != "open_question":
        return None
    for turn in new.turns:
        node = turn.node
        if node.seq <= sources[-1].seq or not turn.text or node.role not in ("user", "assistant"):
            continue
        text = turn.text[:_OPENING]
        if turn.by_user and not any(
            clause.mood == "states" and _SETTLED.search(clause.text) for clause in turn.clauses
        ):
            continue
        said = {term for passage in node.passages[:4] for term in passage.terms.split()}
        share = len(claim.gist & said) / len(claim.gist)
        replies = node.parent == sources[-1].id and not turn.by_user
        if not (replies or share >= 0.2) or _UNANSWERED.search(text) or _UNDECIDED.search(text):
            continue
        if _UNDECIDED.search(claim.text):
            if turn.by_user and share >= 0.2:
                return node
        elif replies or share >= (0.3 if turn.by_user else 0.5):
            return node
    return None
