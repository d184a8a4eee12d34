"""The evidence that a passage is needed: cheap signals for all, then features for a shortlist."""

import numpy as np
from numpy.typing import NDArray

from moorline.recall.cues import QUESTION_CUES, STATEMENT_CUES, cue_bits, days_named
from moorline.recall.entries import Floats, Ints, Query, Voice
from moorline.recall.matching import Match, gist, telling_terms, wanted_terms
from moorline.recall.vectors import unpack
from moorline.recall.view import View
from moorline.text.embedding import Vectors, unit

SHORTLIST = 256
_SEEDS = 3
_REACH = 6
_OFFSETS = np.arange(-_REACH, _REACH + 1)[:, None]
_DATED_PASSAGES = 24

Features = dict[str, Floats | NDArray[np.bool_] | float]


class Evidence:
    """Signals over a whole view, and the ascending positions (`chosen`) worth a closer look."""

    def __init__(self, query: Query, view: View) -> None:
        self.query, self.view = query, view
        self.wanted = wanted_terms(query)
        self.spoken, self.names = view.spoken_by(list(self.wanted))
        # A speaker's name mostly appears where someone else addresses them.
        self.wanted.update({name: self.wanted[name] * 0.2 for name in self.names})
        self.match = Match(view, self.wanted)
        self.words = self.match.scores / max(float(self.match.scores.max()), 0.5)

        self.embedded = np.zeros(view.size, np.bool_)
        self.cosines: Floats = np.zeros(view.size, np.float32)
        self.baseline = self.usual = 0.0
        if query.vector is not None:
            cosines, self.embedded, self.baseline = view.cosines(query.vector)
            if self.embedded.any():
                cosines = self._rescaled(cosines)
                self.usual = float(cosines[self.embedded].mean())
                self.cosines = np.where(self.embedded, cosines, np.float32(self.usual))

        self.days = days_named(gist(query.text), query.now.date())[:4] if query.now else []
        self.timely = self._timely()
        self.first = self._first_scores()
        self.chosen = self._shortlist()

        around = self.chosen + _OFFSETS
        self._around = around.clip(0, view.size - 1)
        self._near = (around == self._around) & (
            view.thread[self._around] == view.thread[self.chosen]
        )
        self._seeds = np.argsort(-self.first[self.chosen], stable=True)[:_SEEDS]

    def word_features(self) -> Features:
        """Everything that needs no vectors, for each chosen position."""
        return self._overlap() | self._kind() | self._time()

    def meaning_features(self) -> Features:
        """What vectors add. Rows for positions that have none hold nothing of use."""
        assert self.query.vector is not None
        vector, known = self.query.vector, self.embedded[self.chosen]
        centres, pieces = np.zeros((len(known), len(vector)), np.float32), []
        gathered = []
        for part, rows in self.view.rows(self.chosen[known]):
            gathered.append(part.index.centres()[rows])
            pieces += [part.index.pieces[row] for row in rows.tolist()]
        centres[known] = np.concatenate(gathered)
        vectors, starts = unpack(pieces, len(vector))

        def best_piece(direction: Vectors) -> Floats:
            best = np.zeros(len(known), np.float32)
            best[known] = np.maximum.reduceat(vectors @ direction, starts)
            return best

        mean = centres.sum(axis=0) / np.float32(known.sum())
        centred = unit(centres - mean * np.float32(known.sum() / (known.sum() + 5)))
        best = self._rescaled(best_piece(vector))
        opening = np.zeros(len(known), np.float32)
        opening[known] = self._rescaled(vectors[starts] @ vector)
        cosines = self._window(self.cosines, self.usual)
        own, top = cosines[_REACH], float(self.cosines.max())
        to_seeds = centred @ centred[self._seeds].T
        to_seeds[self._seeds, np.arange(len(self._seeds))] = 0.5
        earlier = self._seeds < np.arange(len(known))[:, None]
        # What the question asks beyond its best match: "opening hours", once the name is found.
        leader = centres[np.argmax(self.words[self.chosen])]
        rest = unit(vector - leader * (leader @ vector))
        return {
            "cosine": own,
            "cosine of opening": opening,
            "cosine of best piece": best,
            "best piece below top": best - best[known].max(),
            "best piece place": _place(best),
            "cosine place": _place(own),
            "cosine top": top,
            "cosine usual": self.usual,
            "cosine centred": centred @ unit(vector - mean),
            "cosine centred piece": best_piece(unit(vector - mean)) - mean @ unit(vector - mean),
            "cosine of the rest": centred @ rest,
            "cosine before": cosines[_REACH - 1],
            "cosine after": cosines[_REACH + 1],
            "cosine two before": cosines[_REACH - 2],
            "cosine two after": cosines[_REACH + 2],
            "cosine earlier": cosines[: _REACH - 2].max(axis=0),
            "cosine later": cosines[_REACH + 3 :].max(axis=0),
            "cosine around": cosines.mean(axis=0),
            "cosine of sitting": self._sitting_best(self.cosines) - top,
            "like the best": to_seeds[:, 0],
            "like the leaders": to_seeds.mean(axis=1),
            "like an earlier leader": (to_seeds * earlier).max(axis=1),
            "first score": self.first[self.chosen] - self.first.max(),
            "first place": _place(self.first[self.chosen]),
        }

    def _overlap(self) -> Features:
        match, view = self.match, self.view
        words, masks = self._window(self.words, 0), self._window(match.masks, 0)
        own, before = masks[_REACH], np.bitwise_or.reduce(masks[_REACH - 4 : _REACH])
        after = np.bitwise_or.reduce(masks[_REACH + 1 : _REACH + 5])
        sittings = np.bitwise_or.reduceat(match.masks, self._sitting_starts())
        held, pair, with_before, with_after, around, new, sitting = match.weigh(
            np.stack(
                [
                    own,
                    own | masks[_REACH - 1],
                    own | before,
                    own | after,
                    np.bitwise_or.reduce(masks),
                    own & ~before,
                    sittings[view.sitting[self.chosen]],
                ]
            )
        )
        asked, most = max(match.asked, 0.5), max(float(held.max()), 0.5)
        leaders = self.chosen[np.argsort(-words[_REACH], stable=True)[:_SEEDS]]
        leaders = leaders[self.words[leaders] > 0]
        echo = Match(view, telling_terms(view, leaders.tolist(), self.wanted)).scores
        echo[leaders] = 0
        echoes = self._window(np.log1p(echo), 0)
        return {
            "words": words[_REACH],
            "words place": _place(words[_REACH]),
            "words score": np.log1p(match.scores[self.chosen]),
            "words top": float(np.log1p(match.scores.max())),
            "words mass": float(np.log1p(np.square(words[_REACH]).sum())),
            "words before": words[_REACH - 1],
            "words after": words[_REACH + 1],
            "words two before": words[_REACH - 2],
            "words two after": words[_REACH + 2],
            "words shortly before": words[_REACH - 4 : _REACH - 2].max(axis=0),
            "words earlier": words[: _REACH - 4].max(axis=0),
            "words later": words[_REACH + 3 :].max(axis=0),
            "words around": words.mean(axis=0),
            "words of sitting": self._sitting_best(self.words),
            "held": held / asked,
            "held of most": held / most,
            "held most": most / asked,
            "held with previous": pair / asked,
            "held with earlier": with_before / asked,
            "held with later": with_after / asked,
            "held around": around / asked,
            "held around of most": around / max(float(around.max()), 0.5),
            "held first here": new / asked,
            "held in sitting": sitting / max(float(sitting.max()), 0.5),
            "asked": float(np.log1p(match.asked)),
            "asked and known": float(match.weights.sum()) / asked,
            "echo": echoes[_REACH],
            "echo around": echoes.mean(axis=0),
            "leader": np.isin(self.chosen, leaders),
        }

    def _kind(self) -> Features:
        view, chosen = self.view, self.chosen
        voice = view.voice[chosen]
        chat = voice != Voice.MATERIAL
        bits = np.concatenate([part.index.cues(rows) for part, rows in view.rows(chosen)])
        says = {f"says {name}": chat & (bits >> bit & 1 > 0) for bit, name in enumerate(STATEMENT_CUES)}
        asked = cue_bits(gist(self.query.text), QUESTION_CUES)
        asks = {f"asks {name}": float(asked >> bit & 1) for bit, name in enumerate(QUESTION_CUES)}
        return {
            **says,
            **asks,
            "user": voice == Voice.USER,
            "material": ~chat,
            # A document's passages are as long as the splitter made them, which says nothing.
            "size": np.where(chat, np.log(view.tokens[chosen].clip(2, 600)), 4),
            "history": float(np.log(min(view.size, 600))),
            "named speaker": self.spoken[chosen],
            "other speaker": ~self.spoken[chosen] & chat & bool(self.names),
        }

    def _time(self) -> Features:
        told = np.zeros(len(self.chosen), np.float32)
        if self.days:
            for at in np.argsort(-self.first[self.chosen], stable=True)[:_DATED_PASSAGES]:
                entry, number = self.view.passage(self.chosen[at])
                if entry.at and entry.voice is not Voice.MATERIAL:
                    start = entry.passages[number].start
                    told[at] = any(
                        first <= end and begin <= last and last - first <= end - begin + 31
                        for first, last in days_named(entry.text[start:][:400], entry.at.date())
                        for begin, end in self.days
                    )
        return {
            "names a time": float(self.timely.any()),
            "said then": self.timely[self.chosen],
            "tells of then": told,
        }

    def _timely(self) -> Floats:
        """How well each position's time fits a period in the query, less where many do."""
        timely = np.zeros(self.view.size, np.float32)
        for first, last in self.days:
            # Things are told after they happen more often than before.
            off = np.maximum((first - self.view.time) / 2, (self.view.time - last - 1) / 6)
            timely = np.fmax(timely, (1 - off / 2).clip(0, 1) ** 2)
        return timely * (1 - timely.mean())

    def _first_scores(self) -> Floats:
        own = self.words + 2 * (self.cosines - self.usual)
        return own + 0.3 * self.spoken + 0.5 * self.timely

    def _shortlist(self) -> Ints:
        view = self.view
        if view.size <= SHORTLIST:
            return np.arange(view.size)
        lent = np.zeros(view.size, np.float32)
        for step, forward, back in ((1, 0.7, 0.5), (2, 0.6, 0.4), (3, 0.5, 0), (4, 0.5, 0)):
            joined = view.thread[step:] == view.thread[:-step]
            np.maximum(lent[step:], self.first[:-step] * joined * forward, out=lent[step:])
            if back:
                np.maximum(lent[:-step], self.first[step:] * joined * back, out=lent[:-step])
        cost = 0.1 * np.log(view.tokens.clip(20, 600), dtype=np.float32)
        scores = np.maximum(self.first, lent) + 0.3 * (self.first + lent) - cost
        scores += 0.15 * (view.voice != Voice.REPLY)
        # Among equals the newest win.
        scores = scores + np.linspace(0, 1e-4, view.size)
        return np.sort(np.argpartition(-scores, SHORTLIST)[:SHORTLIST])

    def _rescaled(self, cosines: Floats) -> Floats:
        """On one scale for every embedder: 0 for unrelated texts, 1 for the same."""
        return (cosines - self.baseline) / (1 - self.baseline)

    def _window(self, values: NDArray[np.generic], outside: float) -> NDArray[np.generic]:
        """`values` around each chosen position, one row for each offset."""
        return np.where(self._near, values[self._around], outside)

    def _sitting_starts(self) -> Ints:
        return self.view.sitting.searchsorted(np.arange(self.view.sitting[-1] + 1))

    def _sitting_best(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self._sitting_starts())[self.view.sitting[self.chosen]]


def _place(values: Floats) -> Floats:
    """The log of each value's place, highest first. Equals share the last of their places."""
    return np.log(len(values) - np.sort(values).searchsorted(values))
