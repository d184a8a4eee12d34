"""Tells when a fact gives a new figure for what an older one was about, in whatever words."""

import re
from typing import ClassVar
from weakref import WeakKeyDictionary

from moorline.memory.claim import Claim, gist, is_chinese, numbers
from moorline.memory.figures import figures_in, without_figures
from moorline.memory.grammars import pattern
from moorline.text.terms import terms

_CHANGE = pattern(
    r"""\b(?:now|instead|actually|correction|update[d:]?|revised|changed?|moved?|pushed|slipped
    |postponed|extended|rescheduled|brought forward|raised|bumped|increased|upped|lowered|reduced
    |cut|dropped|shrunk|(?:gone|went) (?:up|down)|(?:up|down) to|upgraded|downgraded|migrated
    |switched|relaxed|tightened|turns out|new)\b
    |现在|如今|改[成到为]?|[换变][成到为]|调[整到成高低]|[涨降加减砍提缩升延推挪迁][高低级长迟期前]?[到至]
    |推迟|提前|延期|放宽|收紧|追加|更正|新的"""
)
_GIVEN_UP = pattern(
    r"""\b(?:I|we)(?:'ve| have)? (?:\w+ly )?(?:dropped|ditched|replaced|abandoned|swapped|scrapped
    |(?:moved|migrated|switched) (?:off|away from)) (?P<old>.+?) (?:for|with|to|in favou?r of)\b
    |(?:放弃|弃用|不再用)了?\s?(?P<han>.+?)\s?了?，?(?:改|换|转)
    |^(?:我们?)?把?(?P<first>[^，]+?)\s?(?:不用了，)?(?:换成|改用)"""
)
_MOVES = {
    "employer": pattern(
        r"""^I(?:'ve| have)? (?:just |recently )?(?:changed|switched) (?:jobs|employers|companies)
        |^my new (?:job|employer) is\b|^我(?:刚|最近|已经|上个?月)*(?:换了?工作|跳槽)(?!的|前|后)"""
    ),
    "home": pattern(
        r"""^(?:I|we)(?:'ve| have)? (?:just |recently )?(?:moved(?: house\b|,)|relocated\b)
        |^home is .+ now$|^我们?(?:刚|最近|已经|上个?月)*搬了?家(?!的|前|后|时)"""
    ),
}
_BYGONE = pattern(r"\b(?:(?:19|20)\d\d|times|twice|years ago|when I)\b|[次过]|年前")
_ADDITION = pattern(r"\b(?:also|too$|as well|another|second|extra|separate)\b|也|另|还有|第二")
_SYNONYMS = (
    (pattern(r"\b(?:afford|spend(?:ing)?|stretch to|budget)\b|预算|经费|能[花出]"), " budget "),
    (pattern(r"\b(?:due|deadline|handed in)\b|截止(?:日期|时间)?"), " deadline "),
)
_SINGULAR = frozenset(terms("budget deadline"))
_VERSIONED = re.compile(r"([A-Z][A-Za-z.]+) ?v?\d")
# They say that there is a limit, not what it is a limit on.
_FRAME = pattern(
    r"""\b(?:only|most|max(?:imum)?|limit(?:ed)?|cap(?:ped)?|must|needs?|stuck|says?|said|allow\w*
    |dollars|euros|pounds|bucks|finally|got|make|good|bad|news)\b|\d[\d,.]*(?:k|th|st|nd|rd)?
    |^(?:they|my \w+|finance|management)\b|^\w{0,4}把
    |我们?|已经|最多|不能|超过|只能|只有|必须|可以|上限|以内|最晚|[块元了的是能]"""
)


def tells_of_change(text: str) -> bool:
    return bool(_CHANGE.search(text)) and not _ADDITION.search(text)


def key_of_move(text: str) -> str:
    """The key that a new job or home puts out of date, however the rest is worded."""
    plain = "" if _BYGONE.search(text) else text.replace("’", "'")
    return next((key for key, move in _MOVES.items() if move.match(plain)), "")


def given_up(text: str) -> str:
    """What it says was given up for something else, if anything."""
    found = _GIVEN_UP.search(text)
    return found["old"] or found["han"] or found["first"] if found else ""


def figures(text: str) -> frozenset[str]:
    """Its numbers and dates, however they are written."""
    spelt = (figure.text.lower() for figure in figures_in(text) if not figure.text[0].isdigit())
    return numbers(text).union(spelt)


class Phrasing:
    """What comparisons read in a claim's words. Each claim is compared with many."""

    _of: ClassVar[WeakKeyDictionary[Claim, "Phrasing"]] = WeakKeyDictionary()

    def __init__(self, text: str) -> None:
        self.gist, self.subject, self.figures = gist(text), _subject_of(text), figures(text)
        self.tells_of_change = tells_of_change(text)
        dated = any(figure.kind == "date" for figure in figures_in(text))
        self.kind_of_figure = "date" if dated else "number" if self.figures else ""

    @classmethod
    def of(cls, claim: Claim) -> "Phrasing":
        return cls._of.get(claim) or cls._of.setdefault(claim, cls(claim.wording))


def revises(new: Claim, old: Claim) -> bool:
    """Whether `new` is told as a change, of a figure of the same kind, about the same thing."""
    said, before = Phrasing.of(new), Phrasing.of(old)
    if not (new.changed or said.tells_of_change):
        return False
    if not said.kind_of_figure == before.kind_of_figure != "":
        return False
    about, was_about = said.subject, before.subject
    if about <= was_about | old.subject:
        # "My son is now 6" names too little of "My son can't eat more than 2 eggs" to replace it.
        versioned = {*_VERSIONED.findall(new.wording)} & {*_VERSIONED.findall(old.wording)}
        same = bool(versioned or about & _SINGULAR) or 2 * len(about) > len(was_about)
    else:
        # If each names something that the other does not, they may be a van and a venue.
        same = len(was_about) > 1 and was_about <= about
    return same and bool(about) and not said.figures <= before.figures


def _subject_of(text: str) -> frozenset[str]:
    """Its words less its figures. Chinese goes by characters, as the gaps would upset its words."""
    for synonyms, word in _SYNONYMS:
        text = synonyms.sub(word, text)
    text = _FRAME.sub(" ", without_figures(_CHANGE.sub(" ", text)))
    return frozenset(
        part for term in terms(text) for part in (term if is_chinese(term) else [term])
    )
