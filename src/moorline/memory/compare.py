"""How a newer fact bears on an older one: it repeats it, replaces it, or leaves it standing."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal, TypeAlias

from moorline.embed.embedder import Embedder, Vectors
from moorline.errors import ModelError
from moorline.memory.claim import UNKEYED, Claim, denies, gist, overlap
from moorline.memory.revision import Phrasing, revises

Bearing: TypeAlias = Literal["repeats", "replaces", "amends"] | None
"""`amends` takes back a part ("I like cats and dogs", "not dogs"), so both must stand."""

# Facts under these keys are stances on a thing, and are compared by that thing.
_STANCES = frozenset({"taste", "preferred", "habit", "only", "rule", "choice", "confirmed"})
_ONE_OF_MANY = re.compile(
    r"(?:order|reservation|booking|ticket|tracking|flight|invoice) (?:id|number|code)|[单票]号"
).search
_HAS_NUMBER = re.compile(r"[\d一二两三四五六七八九十百千万]").search
# Neighbours score high too: the default embedder gives 杭州 and 苏州 0.92, two herbs 0.93.
_SAME_MEANING = 0.95
RIVALS = 20
"""How many of the newest facts a new one is compared with by meaning."""
_TOO_GRAVE_TO_GUESS = ("allergy", "health", "medication")


class Meanings:
    """How close values are by an embedder. It embeds when made, so never under a lock."""

    def __init__(self, embedder: Embedder | None = None, claims: Iterable[Claim] = ()) -> None:
        self._vectors: dict[str, Vectors] = {}
        values = list(dict.fromkeys(claim.value or claim.text for claim in claims))
        if embedder and len(values) > 1 and embedder.ready:
            with suppress(ModelError):
                self._vectors = dict(zip(values, embedder.embed(values), strict=True))

    def closeness(self, one: Claim, other: Claim) -> float:
        first, second = (self._vectors.get(claim.value or claim.text) for claim in (one, other))
        return 0.0 if first is None or second is None else float(first @ second)

    def alike(self, one: Claim, other: Claim) -> bool:
        if one.numbers != other.numbers:
            return False
        if overlap(one.gist, other.gist) >= 0.8:
            return True
        # An embedder barely tells a thing from a narrower one: "coffee", "iced coffee".
        nested = one.gist < other.gist or other.gist < one.gist
        grave = one.key.endswith(_TOO_GRAVE_TO_GUESS)
        return not (nested or grave) and self.closeness(one, other) >= _SAME_MEANING


def comparable(new: Claim, old: Claim) -> bool:
    """Whether two facts are about the same kind of thing."""
    if UNKEYED in (new.key, old.key):
        return False
    if new.key == old.key or (new.key in _STANCES and old.key in _STANCES):
        return True
    if not (new.sole and old.sole and new.key):
        return False
    # "The budget is now $900" may be shorthand for the hotel budget.
    return new.subject == old.subject or (
        new.changed and new.subject < old.subject and old.category != "identity"
    )


def handles(claim: Claim) -> frozenset[str]:
    """Facts that bear on each other share one of these, unless only an embedder can tell."""
    key = frozenset() if claim.key in (*_STANCES, UNKEYED) else claim.subject
    return claim.gist | key | gist(claim.instead_of) | Phrasing.of(claim).subject


def bearing(new: Claim, old: Claim, meanings: Meanings) -> Bearing:
    if old.speaker not in ("", new.speaker):
        return None
    if UNKEYED in (new.key, old.key):
        return _as_sentences(new, old)
    if not comparable(new, old):
        return "replaces" if new.sole and old.sole and revises(new, old) else None
    alike = meanings.alike(new, old)
    if new.negated != old.negated and (alike or new.gist <= old.gist):
        # Liking a thing does not lift a ban on it: people love what they may not eat.
        if (new.category, old.category) == ("preference", "constraint"):
            return None
        return "replaces" if alike or old.category == "identity" or old.sole else "amends"
    if alike:
        if new.category == "constraint" and old.category == "preference":
            return "replaces"
        return "replaces" if new.instead_of and not old.instead_of else "repeats"
    if new.instead_of and not old.negated and _names(gist(new.instead_of), old.gist):
        return "replaces"
    if new.key in _STANCES:
        return "replaces" if _same_but_for_a_detail(new, old) else None
    return _under_one_key(new, old)


def _as_sentences(new: Claim, old: Claim) -> Bearing:
    """With no key and value to go by, only whole wordings can be compared."""
    rival = gist(new.instead_of)
    if revises(new, old) or (rival and old.category == "decision" and rival <= old.gist):
        return "replaces"
    said, before = Phrasing.of(new), Phrasing.of(old)
    words, old_words = said.gist, before.gist
    if said.figures != before.figures or overlap(words, old_words) < 0.8:
        return None
    # One word may be all that parts two allergies.
    if not words <= old_words:
        return "replaces" if old_words < words and old.key == UNKEYED else None
    return "repeats" if denies(new.wording) == denies(old.wording) else "replaces"


def _names(rival: frozenset[str], value: frozenset[str]) -> bool:
    return rival <= value or value <= rival


def _under_one_key(new: Claim, old: Claim) -> Bearing:
    if new.negated:
        return None
    if new.gist <= old.gist and new.numbers <= old.numbers and not new.changed:
        return "repeats"
    if new.extra or old.extra:
        return None
    if new.sole and _ONE_OF_MANY(new.key):
        return "replaces" if new.changed else None
    if new.sole or (old.gist <= new.gist and old.category == "identity"):
        return "replaces"
    # People hold several roles and allergies at once. A new role is a change only if told as one.
    return "replaces" if new.changed and new.key in ("role", "employer", "name", "diet") else None


def _same_but_for_a_detail(new: Claim, old: Claim) -> bool:
    if new.extra or new.negated != old.negated or new.category != old.category:
        return False
    words, old_words = (frozenset(t for t in c.gist if not _HAS_NUMBER(t)) for c in (new, old))
    if new.numbers and old.numbers and overlap(words, old_words) >= 0.75:
        return new.key != "taste"
    # "I prefer aisle seats now" after "I prefer window seats"; but two bans never compete.
    comparing = new.key == old.key and new.key in ("preferred", "only", "choice", "rule")
    enough = 0.5 if new.key == "rule" else 0.3
    return comparing and new.changed and not new.negated and overlap(words, old_words) >= enough
