"""What a follow-up is about, in words taken from the turns that it leans on."""

from collections.abc import Sequence

from moorline.drift.cues import SurfaceCues, edges
from moorline.drift.keywords import keywords
from moorline.drift.turn import Turn, spoken, subjects
from moorline.drift.verdict import THRESHOLD, judge
from moorline.text.terms import terms

_OPENING_WORDS, _HINT_WORDS = 4, 5
_HINT_TURNS = 4
_COURTESIES = ("thanks", "farewell", "greeting")
_SURE_STAY = 0.1
# How much closer to the message a turn must be for each place that it lies further back.
_AGEING = 0.06


def resolve(message: Turn, recent: Sequence[Turn], open_questions: Sequence[str] = ()) -> str:
    """A few words that say what a follow-up is about, or "" for a message that stands alone.

    A hint from unrelated turns misleads retrieval, so in doubt there is none.
    """
    wording, said = message.wording, message.subject
    turns = [turn for turn in spoken(recent) if turn.subject]
    repeated = said & subjects(turns[:_HINT_TURNS])
    limit = _tolerated_score(wording, echoes=len(repeated) > len(said) / 3)
    if not limit or _score(message, recent) >= limit:
        return ""
    topic = _current_topic(turns)
    texts = [turn.text for turn in _referents(message, turns, len(topic), bool(wording.substance))]
    for question in open_questions[-2:]:
        texts.insert(0 if said.intersection(terms(edges(question))) else len(texts), question)
    # The request that opened the topic names it best, however far back it lies.
    opening = [turn.text for turn in topic if turn.role == "user"][-1:]
    named = " ".join(keywords(opening, _OPENING_WORDS, known=said))
    rest = keywords(texts, _HINT_WORDS, known=said.union(terms(named)))
    return " ".join([named, *rest]).strip()


def _tolerated_score(wording: SurfaceCues, echoes: bool) -> float:
    """The shift score under which this wording is a follow-up; zero if it stands alone.

    It `echoes` if the recent turns hold a good part of its terms.
    """
    cues, substance = wording.cues, wording.substance
    if "switch" in cues or (wording.looks_back and not echoes and (substance or "me" in cues)):
        return 0
    if not substance:
        return THRESHOLD if wording.questions or cues.keys().isdisjoint(_COURTESIES) else 0
    if wording.names and not echoes and wording.opening != "link":
        return 0
    # In "cook rice so it won't stick" the pronoun's meaning is in the message itself, while in
    # "split that by department" only a verb comes before it.
    after_verb = wording.antecedents == 1 and substance <= 2 and not wording.names
    if wording.antecedents == 0 or after_verb:
        return THRESHOLD if substance <= (5 if echoes else 1 if "person" in cues else 3) else 0
    if wording.opening in ("link", "edit", "again") or wording.units[-1] == "呢":
        return THRESHOLD if substance <= 3 else 0
    return _SURE_STAY if substance <= 1 and "me" not in cues else 0


def _current_topic(turns: list[Turn]) -> list[Turn]:
    """Those of `turns` (newest first) that came since the last shift."""
    for age, turn in enumerate(turns):
        if turn.role == "user" and _score(turn, turns[:age:-1]) >= THRESHOLD:
            return turns[: age + 1]
    return turns


def _referents(message: Turn, turns: list[Turn], on_topic: int, specific: bool) -> list[Turn]:
    """The turns that the message most likely speaks of, the best first.

    One beyond the `on_topic` newest counts only if it fits better than all of those.
    """
    fits = [specific * _closeness(message, turn) - _AGEING * age for age, turn in enumerate(turns)]
    ages = [age for age, fit in enumerate(fits) if age < on_topic or fit > max(fits[:on_topic])]
    return [turns[age] for age in sorted(ages, key=fits.__getitem__, reverse=True)[:_HINT_TURNS]]


def _score(message: Turn, recent: Sequence[Turn]) -> float:
    # Nothing here says which embedder made the vectors, so they are judged as any embedder's.
    return judge(message, recent, embedder="").score


def _closeness(message: Turn, turn: Turn) -> float:
    said = message.subject
    shared = len(said & turn.subject) / (len(said) + 1)
    if message.vector is None or turn.vector is None:
        return shared
    return shared + float(message.vector @ turn.vector)
