"""Word's automatic numbers. They are not in the text, yet people ask about "clause 4.2"."""

import re
from collections import defaultdict
from typing import Any

from docx.oxml.ns import nsmap, qn

_ROMAN = (("c", 100), ("xc", 90), ("l", 50), ("xl", 40), ("x", 10), ("ix", 9), ("v", 5), ("iv", 4))
_CHINESE = "零一二三四五六七八九"


def value(element: Any, path: str) -> str:
    found = element.find(path, nsmap)
    return "" if found is None else found.get(qn("w:val"), "")


class Numbering:
    def __init__(self, definitions: Any) -> None:
        self._lists: dict[str, Any] = {}
        self._levels: defaultdict[str, dict[int, Any]] = defaultdict(dict)
        self._counts: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self._started: set[str] = set()
        for element in () if definitions is None else definitions:
            if element.tag == qn("w:num"):
                self._lists[element.get(qn("w:numId"))] = element
            for level in element.findall(qn("w:lvl")):
                scheme = element.get(qn("w:abstractNumId"))
                self._levels[scheme][int(level.get(qn("w:ilvl")))] = level

    def next(self, list_id: str, depth: int) -> str:
        """The label of a list's next item. Lists that share a scheme count on together."""
        if list_id not in self._lists:
            return ""
        scheme = value(self._lists[list_id], "w:abstractNumId")
        levels, counts = self._levels[scheme], self._counts[scheme]
        if depth not in levels:
            return ""
        if value(levels[depth], "w:numFmt") == "bullet":
            return "-"
        if list_id not in self._started:
            self._started.add(list_id)
            for override in self._lists[list_id].findall(qn("w:lvlOverride")):
                if restart := value(override, "w:startOverride"):
                    counts[int(override.get(qn("w:ilvl")))] = int(restart) - 1
        for level in levels:
            start = int(value(levels[level], "w:start") or 1)
            if level > depth:
                counts.pop(level, None)
            else:
                counts[level] = counts.get(level, start - (level == depth)) + (level == depth)

        def spelled(slot: re.Match[str]) -> str:
            level = int(slot[1]) - 1
            return (
                _spell(counts[level], value(levels[level], "w:numFmt")) if level in counts else ""
            )

        return re.sub(r"%(\d)", spelled, value(levels[depth], "w:lvlText"))


def _spell(number: int, style: str) -> str:
    if not 0 < number < 100:
        return str(number)
    if style.startswith(("chinese", "japaneseCounting", "taiwanese")):
        tens, ones = divmod(number, 10)
        return _CHINESE[tens] * (tens > 1) + "十" * (tens > 0) + _CHINESE[ones] * (ones > 0)
    if style.endswith("Letter"):
        rounds, letter = divmod(number - 1, 26)
        text = chr(ord("a") + letter) * (rounds + 1)
    elif style.endswith("Roman"):
        text = ""
        for numeral, worth in (*_ROMAN, ("i", 1)):
            times, number = divmod(number, worth)
            text += numeral * times
    else:
        return str(number)
    return text.upper() if style.startswith("upper") else text
