"""One plain spelling for the many ways in which a number or a key gets written."""

import re
import unicodedata
from bisect import bisect_right

_NUMERALS = str.maketrans("零〇幺一二三四五六七八九", "001123456789")
_CONTROLS = {"n": "\n", "r": "\n", "t": " "}
_UNUSUAL = re.compile(
    r"""\\u[0-9a-fA-F]{4} | \\[nrt] | %(?:2[02BC]|3[AD])  # inside JSON, or a URL
      | [零〇幺一二三四五六七八九]{3,}
      | [０-９Ａ-Ｚａ-ｚ＋－．＿（）＝＠＃＄％＆＊]
      | [①-⑨\u0660-\u0669\u06f0-\u06f9\U0001d400-\U0001d7ff]
      | [\u3000\u00a0\u2002-\u200f\u202a-\u202f\u2010-\u2015\u2212\u00ad\u2060\ufeff]""",
    re.VERBOSE,
)


class Respelled:
    """`text` has ASCII digits, letters and separators, and no escapes or invisible characters."""

    def __init__(self, original: str) -> None:
        # From each of these places in `text` on, the original is so many characters ahead.
        self._places, self._ahead = [0], [0]
        usual = original.isascii() and "\\" not in original and "%" not in original
        self.text = original if usual else _UNUSUAL.sub(self._respell, original)

    def original(self, place: int) -> int:
        return place + self._ahead[bisect_right(self._places, place) - 1]

    def _respell(self, match: re.Match[str]) -> str:
        plain = _plain(match[0])
        if shorter := len(match[0]) - len(plain):
            self._ahead.append(self._ahead[-1] + shorter)
            self._places.append(match.end() - self._ahead[-1])
        return plain


def _plain(written: str) -> str:
    if written.startswith("\\u"):
        character = chr(int(written[2:], 16))
        return _plain(character) if _UNUSUAL.match(character) else character
    if written[0] == "\\":
        return _CONTROLS[written[1]]
    if written[0] == "%":
        return chr(int(written[1:], 16))
    if len(written) > 1:
        return written.translate(_NUMERALS)
    if written.isdigit():
        return str(unicodedata.digit(written))
    category = unicodedata.category(written)
    if category == "Pd" or written == "\u2212":
        return "-"
    return "" if category == "Cf" else unicodedata.normalize("NFKC", written)
