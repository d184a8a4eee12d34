"""What a follow-up is about, in words taken from the turns that it leans on."""

from collections.abc import Sequence

from moorline.drift.cues import Wording, read
from moorline.drift.features import subject
from moorline.drift.keywords import keywords
from moorline.drift.turn import Turn, spoken

_HINT_WORDS = 6
_REACH = 6


def resolve(message: Turn, recent: Sequence[Turn], open_questions: Sequence[str] = ()) -> str:
    """A few words that say what a follow-up is about, or "" for a message that stands alone."""
    if not _leans(read(message.text)):
        return ""
    texts = [turn.text for turn in spoken(recent)[:_REACH] if subject(turn)]
    return keywords([*texts, *open_questions[-2:]], _HINT_WORDS)


def _leans(wording: Wording) -> bool:
    cues = wording.cues
    if "switch" in cues:
        return False
    pointing = "pronoun" in cues or "pointer" in cues or wording.opening in ("link", "edit")
    return not wording.substance or (pointing and wording.substance <= 4)
