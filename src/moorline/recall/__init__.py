"""The index of what can be recalled, and the ranker that says what a message needs from it.

Large products use `vecdot`, `matvec` and `vecmat` in place of `@`. They stay on one thread, where a
threaded BLAS call can wait tens of milliseconds for a core that the embedder is using.
"""

from moorline.recall.candidates import Candidates
from moorline.recall.entries import Entry, Query
from moorline.recall.index import Index
from moorline.recall.ranking import FLOOR, Hit, rank
from moorline.recall.scope import Scope
from moorline.recall.vectors import encode

__all__ = ["FLOOR", "Candidates", "Entry", "Hit", "Index", "Query", "Scope", "encode", "rank"]
