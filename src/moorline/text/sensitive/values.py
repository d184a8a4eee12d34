"""Reads the value after a label, and tells a literal from code, a name or a stand-in."""

import re
from collections.abc import Set
from typing import NamedTuple

from moorline.text.patterns import lazy
from moorline.text.wordlists import STOP_WORDS


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_JUDGED = 200
"""A bare value is judged by so many characters, however far it runs on."""

_OPENING = lazy(r"""(?:[bruNE@]|\$(?='))?(\\{0,7}+)("{3}|'{3}|"\\"\\"|["'`“‘「『【])""")
_CLOSING = {"“": "”", "‘": "’", "「": "」", "『": "』", "【": "】"}
_LONGEST_QUOTED = 4096
# What seemed to open a string closed one, as in `"password=" + word + "&"`.
_BETWEEN_STRINGS = lazy(r"[ ][+%.][ ].*|[,)]++[ ].*|([+.])[\w$.()]+\1")
# Punctuation belongs to a bare value unless it closes what is around it or opens the next field.
_BARE = lazy(
    r"""(?: [^\s"'`\\,;&<\]\u2000-\U0010ffff]++ | \](?!\(http)
          | ["'`](?=[A-Za-z0-9]) | \\(?![\\"'\s]) | <(?!/|br\b)
          | (?:[,;]|&(?!&[ ]|amp;))
            (?! (?:[A-Za-z][a-z_.-]{2}|UID|PWD)[\w.-]{0,40}+(?:[ ]\w{1,20}+)?[=:]
              | [a-z]{1,2}= | ["'\\\s] )
        )++""",
    re.VERBOSE,
)
_BRACKETS = {")": "(", "]": "[", "}": "{", ">": "<"}


class Value(NamedTuple):
    text: str
    start: int
    quoted: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def value_at(text: str, start: int) -> Value | None:
    """The quoted string or the bare word that begins at `start`."""
    if opening := _OPENING.match(text, start):
        end = _closing(text, opening)
        if end >= 0 and not _BETWEEN_STRINGS.fullmatch(text, opening.end(), end):
            return Value(text[opening.end() : end], opening.end(), quoted=True)
        start = opening.end()
    return _bare(text, start, start + _JUDGED)


def whole(text: str, value: Value) -> Value:
    """`value` with the rest that `value_at` left unread."""
    return value if value.quoted else _bare(text, value.start, len(text)) or value


def _closing(text: str, opening: re.Match[str]) -> int:
    # The backslashes are those of JSON in a string, and stand before both quotes.
    quote = opening[1] + _CLOSING.get(opening[2], opening[2])
    start = opening.end()
    end = text.find(quote, start, start + (_JUDGED if opening[2] in _CLOSING else _LONGEST_QUOTED))
    while start < end < start + _JUDGED:
        doubled = text.startswith(quote, end + len(quote)) and quote == "'"
        if not doubled and (text[end - 1] != "\\" or text[end - 2] == "\\"):
            break
        end = text.find(quote, end + len(quote) + doubled, start + _JUDGED)
    return -1 if end < 0 or text.find("\n", start, end) >= 0 else end


def _bare(text: str, start: int, limit: int) -> Value | None:
    if not (match := _BARE.match(text, start, limit)):
        return None
    word = match[0]
    if not text[match.end() : match.end() + 1].isascii():
        word = word.removesuffix("(")  # It opens a remark in Chinese.
    if text.find("**", max(start - 40, 0), start) >= 0:
        word = word.rstrip(".,:").removesuffix("**")
    for _ in range(4):
        word = word.rstrip(".,;:?")
        if word[-1:] not in _BRACKETS or word.count(word[-1]) <= word.count(_BRACKETS[word[-1]]):
            break
        word = word[:-1]
    return Value(word, start) if word else None


# Names and words.

_PIECE = lazy(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_NAME = lazy(r"(?:[A-Za-z_.:/-]++(?:(?:16|32|64|128|256|384|512|[0-9])(?![0-9]))?)++")
_TOKEN = lazy(r"[\w.~+/=%:|-]{16,}", re.ASCII)
_HEX = lazy(r"(?=.*[0-9])[0-9a-f-]+", re.IGNORECASE)
_WORDS = lazy(r"""[a-z]{2,20}+(?:[ ][a-z0-9]{2,20}+){2,11}+(?=[ ]?(?:$|[\r\n"])|\.(?!\w))""")
_RUN = lazy(r"[A-Za-z0-9]+")
_SAYABLE = lazy(r"[^aeiouy]{0,3}+(?:[aeiouy]{1,3}+[^aeiouy]{0,4}+)++")
_SHORT_WORDS = word_set("as at b by db do ed id if in io ip is js my no of on or os pw to ui up v")
_SHORTEST_WORDS = 3
"""In a name the pieces are on average this long or longer. In a random string they are shorter."""


def words_of(name: str) -> list[str]:
    """`dbPassword2` and `DB_PASSWORD_2` both give db, password and 2."""
    return [piece.lower() for piece in _PIECE.findall(name)]


def is_name(value: str) -> bool:
    """Made of words, with at most the sort of number that `sha256` or `oauth2` has."""
    return bool(_NAME.fullmatch(value)) and not (is_scrambled(value) or looks_random(value))


def is_scrambled(value: str) -> bool:
    """Whether case and digits cut its letters into scraps, as in `qGm7Zqfo` but not `dbUserId`."""
    scraps = words = 0
    for run in _RUN.findall(value[:_JUDGED]):
        pieces = [piece for piece in words_of(run) if piece.isalpha()]
        words += sum(len(piece) > 3 and bool(_SAYABLE.fullmatch(piece)) for piece in pieces)
        if len(pieces) > 1:
            scraps += sum(map(_is_scrap, pieces))
    return scraps > words + 1 or (scraps > 0 and not words and len(value) >= 8)


def _is_scrap(piece: str) -> bool:
    if len(piece) < _SHORTEST_WORDS:
        return piece not in _SHORT_WORDS
    return len(piece) > 3 and not _SAYABLE.fullmatch(piece)


def looks_random(value: str) -> bool:
    if not _TOKEN.fullmatch(value) or value.lower() == value.upper():
        return False
    value = value[:_JUDGED]
    if _HEX.fullmatch(value):
        return True
    pieces = _PIECE.findall(value)
    one_case = value in (value.lower(), value.upper())
    if one_case and sum(map(str.isdigit, pieces)) < 2:
        return False
    short = sum(len(piece) < _SHORTEST_WORDS for piece in pieces)
    return short >= 4 and 5 * short >= 2 * len(pieces)


def passphrase_at(text: str, start: int) -> Value | None:
    """Three or more words that end a line, with none of the small words that make a sentence."""
    match = _WORDS.match(text, start)
    if not match or names_a_secret(match[0]) or not STOP_WORDS.isdisjoint(match[0].split()):
        return None
    return Value(match[0], start)


# Stand-ins.

_STAND_IN = lazy(
    r"""\$[A-Z_][A-Z_0-9]*+ | [$:@]{1,2}[A-Za-z_][A-Za-z_.:>-]*+ | \$[0-9] | %\w++%  # a variable
      | (?:\$[{(]|\{\{|\#\{|<%)(?:[\w.{ =-].*)? | \{\w*\}  # a template
      | .*?(?:\$\{\w++[}:]|\{\{[ ]?[\w.]++[ ]?\}\}|\{[A-Za-z_][A-Za-z_.]*+\}|%\(\w++\)).*
      | (?:%[sdr]\W?)++ | \\x[0-9a-f]{2} | f["'].*  # a format, or a byte
      | (?:<[^<>]*>:?)++ | \[[^\d\[\]]*\] | \([^\d()]*\)  # to be filled in, or already masked
      | (?:\w{1,8}[-_])?(?:[xX]{3,}|[*•]{3,}|\.{3}|…)[-xX*•.]*\w{0,4} | [\W_]{1,3} | (\W)\1*+
      | (?i:your)\D* | .{0,4}(?:你|您)的.*
      | (?:~|\.\.?)?(?:/[a-z_.][\w.-]*+){2,}/? | [a-z]{2,12}://.*  # where it is kept""",
    re.VERBOSE,
)
LABEL_WORDS = word_set(
    "password passwords passwd passphrase pass pwd pw secret token key apikey credential "
    "credentials auth"
)
# How people make up passwords, whatever punctuation they add. Code seldom has this shape.
_WORDS_AND_NUMBER = lazy(
    r"""[<{]?(?:[A-Z][a-z]{2,}+\W?)++
        (?!(?:8|16|32|64|128|256)\W?$)[0-9]{1,4}+[)>}]?""",
    re.VERBOSE,
)
_WORDS_ALONE = lazy(r"(?:[A-Za-z_./-]++|.*[ ].*)")
_NO_VALUE = word_set(
    "none null nil undefined true false yes no on off n/a na empty unset redacted hidden todo "
    "tbd str string bytes bool boolean int integer number text varchar any object unknown "
    "optional required default value"
)


def is_stand_in(value: str) -> bool:
    """A variable, a template, a blank to fill in, a type or a path."""
    if not value.strip() or value.lower().removesuffix("?") in _NO_VALUE:
        return True
    if _WORDS_AND_NUMBER.fullmatch(value):
        return False
    return len(value) <= _JUDGED and bool(_STAND_IN.fullmatch(value)) and not is_scrambled(value)


def names_a_secret(value: str, words: Set[str] = LABEL_WORDS) -> bool:
    """Such as `new_password` or "Enter a password": about a secret, and not one."""
    return bool(_WORDS_ALONE.fullmatch(value)) and not words.isdisjoint(words_of(value))


# Code.

_REFERENCE = lazy(r"[(\[!&*@$+-]{0,3}([A-Za-z_][\w$]*+(?:(?:[?!]?\.|::|->)[A-Za-z_\#][\w$]*+)*+)")
_OPERATOR = lazy(r"""\|\||&&|\?\?|[=!]=++[\w"']|=>|[)}\]]++[,;.{(]|[,;]\w++[.(]|\+\+$""")
_CLOSED = {
    opening: lazy(rf"[^\n]{{0,200}}?\{closing}(?![A-Za-z0-9])")
    for closing, opening in _BRACKETS.items()
}
_YAML_TAG = lazy(r"![A-Za-z]++[ ][\w|>]")
_OPENS_A_LIST = lazy(r"""["'\s(\[{]|$|[^\n]{0,200}[,(](?:\n|$)""")
_MEMBER = lazy(r"\.|::|->")


def is_code(text: str, value: Value) -> bool:
    """Whether a bare value is a call, an index, a member, a collection or an operation."""
    if _WORDS_AND_NUMBER.fullmatch(value.text) or not _has_syntax_of_code(text, value):
        return False
    return "key" in words_of(value.text) or not is_scrambled(value.text)


def _has_syntax_of_code(text: str, value: Value) -> bool:
    if value.text[0] in "([{" and _has_arguments(text, value.start):
        return True
    if value.text.startswith(("/[", "/^", "/(", "/\\")) or _YAML_TAG.match(text, value.start):
        return True  # a regular expression, or a look-up such as `!secret name`
    if not (reference := _REFERENCE.match(text, value.start, value.end)):
        return False
    name = reference[1]
    is_wordy = is_name(name.replace("->", ".").replace("?", "")) or "key" in words_of(name)
    if not is_wordy or looks_random(name):
        return False
    if _has_arguments(text, reference.end()) or _OPERATOR.match(text, reference.end()):
        return True
    return reference.end() == value.end and bool(_MEMBER.search(name))


def _has_arguments(text: str, start: int) -> bool:
    """A bracket in a password is seldom closed, or has more of the password straight after it."""
    closed = _CLOSED.get(text[start : start + 1])
    return bool(closed and (closed.match(text, start) or _OPENS_A_LIST.match(text, start + 1)))
