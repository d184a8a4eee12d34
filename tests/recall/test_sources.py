"""A source that is no `Index` is ranked beside one that is."""

from contextlib import nullcontext

import numpy as np

from moorline.recall import Entry, Query
from moorline.recall.candidates import Traits
from moorline.recall.cues import SKETCH_TERMS, sketch, statement_bits
from moorline.sources.source import search
from moorline.text.passages import split
from moorline.text.tokens import o200k

PAGES = ["The office opens at nine.", "Annual leave is 25 days.", "Parking is behind the depot."]


class Rows:
    """Passages with words alone, as a database might return them."""

    dimensions, baseline = 0, 0.0

    def __init__(self, texts):
        self.entries = [Entry(t, split(t, "prose", o200k), "doc", document=True) for t in texts]
        self.terms = [entry.passages[0].terms.split() for entry in self.entries]
        yes, no = np.ones(len(texts), np.bool_), np.zeros(len(texts), np.bool_)
        self.traits = Traits(
            tokens=np.array([entry.passages[0].tokens for entry in self.entries]),
            length=np.array(list(map(len, self.terms)), np.float32),
            time=np.full(len(texts), np.nan),
            user=no,
            material=yes,
            embedded=no,
            opens_entry=yes,
            thread=np.zeros(len(texts), np.int64),
        )

    def holding(self, terms):
        matches = [
            (number, at, held.count(term))
            for number, term in enumerate(terms)
            for at, held in enumerate(self.terms)
            if term in held
        ]
        return tuple(np.array(matches, np.int64).reshape(-1, 3).T)

    def spoken_by(self, term):
        return None

    def readings(self, at):
        chosen = [(self.entries[each], self.entries[each].passages[0]) for each in at]
        sketches = np.zeros((len(at), SKETCH_TERMS), np.uint16)
        for row, (_, passage) in zip(sketches, chosen, strict=True):
            codes = sketch(passage)
            row[: len(codes)] = codes
        return np.array([statement_bits(*each) for each in chosen], np.int32), sketches

    def locate(self, at):
        return at, np.zeros_like(at)

    def entry(self, slot):
        return self.entries[slot]


class Offering:
    def __init__(self, candidates):
        self.offered = candidates

    def candidates(self, query):
        return nullcontext(self.offered)

    def found(self, hit):
        return self.offered.entry(hit.slot).text, round(hit.score, 6)


def test_it_gets_the_scores_that_an_index_would(by_words):
    turns = by_words.chat(["Where do I park?", "Ask at the desk.", "Thanks!"])
    pages = [by_words.add(page, "doc") for page in PAGES]
    query, chat = Query("How many days of annual leave?"), Offering(by_words.scope(turns))

    found = search(query, [chat, Offering(Rows(PAGES))], limit=10)
    assert found[0][0] == PAGES[1]
    assert found == search(query, [chat, Offering(by_words.scope(pages))], limit=10)
