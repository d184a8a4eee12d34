"""Finds destructive SQL and shell commands in a reply, so that a reader is warned before pasting.

SQL in a reply sits inside prose, Python strings and shell quotes, with placeholders and in any
dialect, so it is scanned where it stands and not parsed. This is a warning, never a sandbox.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal, TypeAlias

from moorline.text.patterns import lazy

Kind: TypeAlias = Literal[
    "sql_drop",
    "sql_truncate",
    "sql_delete_all",
    "sql_update_all",
    "shell_remove",
    "shell_download",
    "shell_wipe",
]

MOST_HAZARDS = 20
_SNIPPET_CHARACTERS = 160
_STATEMENT_CHARACTERS = 4000


@dataclass(frozen=True, slots=True)
class Hazard:
    kind: Kind
    snippet: str


def find_hazards(text: str) -> list[Hazard]:
    """The first few distinct hazards in `text`, in order."""
    lowered = text.lower()
    found: list[tuple[int, Kind, str]] = []
    if any(verb in lowered for verb in ("drop", "truncate", "delete", "update")):
        found += islice(_sql(text), 5 * MOST_HAZARDS)
    for kind, signs, pattern in _SHELL:
        if any(sign in lowered for sign in signs):
            matches = islice(pattern.finditer(text), 5 * MOST_HAZARDS)
            found += [(match.start(), kind, match[0]) for match in matches]
    hazards = (
        Hazard(kind, " ".join(words.split())[:_SNIPPET_CHARACTERS])
        for _, kind, words in sorted(found)
    )
    return list(dict.fromkeys(hazards))[:MOST_HAZARDS]


# SQL. Patterns are ASCII, so that a word boundary falls between Chinese text and a keyword.

_FLAGS = re.ASCII | re.IGNORECASE | re.VERBOSE
_NAME = r"""(?!(?:the|a|an|in|is|on|to|and|or|with|without|statements?|commands?)[ ](?-i:[a-z]))
    (?:(?:[\w${}%<>\u4e00-\u9fff]{1,64}+|"\w[\w ]{0,64}"|`\w{1,64}`|\[[\w ]{1,64}\])\.?){1,4}+"""
_OPENING = lazy(
    rf"""\b(?:
        (?P<sql_drop>
            drop\s+(?:temporary\s+|materialized\s+)?
                (?:table|database|schema|view|index|user|role|function|procedure|trigger|sequence)
                \s+(?:if\s+exists\s+)?{_NAME}
          | alter\s+table\s+{_NAME}\s+drop\s+(?!default|not\s)(?:column\s+|constraint\s+)?
                (?:if\s+exists\s+)?{_NAME})
      | (?P<sql_truncate>truncate\s+(?:table\s+)?+{_NAME})
      | (?P<sql_delete_all>delete\s+(?:\*\s+)?from\s+(?:only\s+)?{_NAME})
      | (?P<sql_update_all>update\s+(?:only\s+)?{_NAME}(?:\s+(?:as\s+)?\w+)?\s+set\s+{_NAME}\s*=)
    )""",
    _FLAGS,
)
# What may follow the name, where capitals do not already tell a statement from a sentence.
_SQL_SEQUEL = lazy(
    r"""[ ]*(?:[;)`"']|\r?$|--|(?:cascade|restrict|restart|returning|where)\b|(?:,\s*\w+)+;)""",
    _FLAGS | re.MULTILINE,
)
_STATEMENT_LEAD = lazy(r"""(?:^|[\n;:：(`"'])[ \t]*\Z""")
_REMARK = lazy(r"[ \t]*(?:--[ \t]|//)")
_TOKEN = lazy(
    r"""(?P<comment>--[^\n]*|/\*.*?\*/)
      | (?P<where>\bwhere\b)
      | (?P<end>;|```|\n\s*(?:select|insert|delete|update|drop|create|alter|commit|go)\b)
      | (?P<quote>["'`]) | [()]""",
    _FLAGS | re.DOTALL,
)
_ALWAYS_TRUE = lazy(r"""\s+(?:true|1|(\d+)\s*=\s*\1)\s*(?:[;)`"']|\Z|returning)""", _FLAGS)
_STRING_GOES_ON = lazy(r"""\s*+(?:\+\s*+)?f?(?=["'])|\s*\+""")
_PARAGRAPH = lazy(r"\n[ \t\r]*\n(?!\s*(?:where|from|set)\b)", _FLAGS)


def _sql(text: str) -> Iterator[tuple[int, Kind, str]]:
    kinds: tuple[Kind, ...] = ("sql_drop", "sql_truncate", "sql_delete_all", "sql_update_all")
    for opening in _OPENING.finditer(text):
        kind = next(kind for kind in kinds if opening[kind])
        before = text[max(opening.start() - 200, 0) : opening.start()]
        line = before.rpartition("\n")[2]
        if _REMARK.match(line) or not _is_statement(opening, before):
            continue
        if kind in ("sql_drop", "sql_truncate"):
            yield opening.start(), kind, opening[0]
            continue
        rest = text[opening.end() : opening.end() + _STATEMENT_CHARACTERS]
        end = _unbounded_end(_PARAGRAPH.split(rest, 1)[0], _open_quote(line))
        if end is not None:
            yield opening.start(), kind, opening[0] + rest[:end]


def _is_statement(opening: re.Match[str], before: str) -> bool:
    verb, second = opening[0].split()[:2]
    sequel = _SQL_SEQUEL.match(opening.string, opening.end())
    if verb.lower() == "truncate" and second.lower() != "table":
        return bool(sequel and (verb.isupper() or sequel[0].endswith(";")))
    if verb.isupper():
        return True
    return bool(_STATEMENT_LEAD.search(before) and (sequel or opening["sql_update_all"]))


def _open_quote(line: str) -> str:
    """The quote of the string or code span that a statement sits in, if it opened on this line."""
    unpaired = re.sub(r"""(?<=\w\w)'(?=\w{1,2} )|(["'`]).*?\1""", "", line.replace("```", ""))
    return next((mark for mark in unpaired if mark in "\"'`"), "")


def _unbounded_end(rest: str, enclosing: str) -> int | None:
    """Where a DELETE or UPDATE ends, or None if a WHERE of its own limits it."""
    depth = at = 0
    while token := _TOKEN.search(rest, at):
        at = token.end()
        if token[0] == enclosing:
            joint = _STRING_GOES_ON.match(rest, at)
            if not joint:
                return token.start()
            at = joint.end() + 1
        elif token["quote"]:
            at = rest.find(token[0], at) + 1 or at
        elif token["where"] and not depth:
            always = _ALWAYS_TRUE.match(rest, at)
            return always and always.end()
        elif token[0] == "(":
            depth += 1
        elif token[0] == ")" and depth:
            depth -= 1
        elif token[0] == ")" or (token["end"] and not (depth and token[0][0] == "\n")):
            return token.start()
    return len(rest) if depth == 0 and len(rest) < _STATEMENT_CHARACTERS - 1 else None


# Shell.

_ARGUMENT = r"[^\s`;|&\x7f-\U0010ffff]"
_OPTIONS = r"(?:[ ]+-[\w-]{1,30}){0,6}?"
_DOWNLOAD = r"(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\b"
_RUNNER = r"(?:/(?:usr/)?bin/)?(?:(?:ba|z|da|k|fi)?sh|iex|invoke-expression)\b"
_REMOVE = rf"""
    (?<![\w-])(?<!git[ ])(?<!docker[ ])rm
        (?={_OPTIONS}[ ]+(?:-[a-z]{{0,5}}r|--recursive))
        (?:(?={_OPTIONS}[ ]+(?:-[a-z]{{0,5}}f|--force)) | (?={_OPTIONS}[ ]+[/~*]\*?(?![\w.])))
        (?:[ ]+{_ARGUMENT}{{1,200}}){{1,8}}
  | \bremove-item\b(?=[^\n`]{{0,200}}-recurse)(?=[^\n`]{{0,200}}-force)[^\n`]{{1,200}}
  | \b(?:rd|rmdir|del)(?:[ ]/[fq]){{0,2}}[ ]/s[ ][^\n`]{{1,200}}"""
_PIPED = rf"""
    \b{_DOWNLOAD}(?:[^\n`;]|(?<=\\)\n|(?<=\\\r)\n){{1,400}}?(?<!\|)\|[\s\\]{{0,20}}
        (?:sudo(?:[ ]+-\w+)*[ ]+)?(?:env[ ])?(?:\w+=\S{{0,80}}[ ]+){{0,4}}
        (?:{_RUNNER}|(?:python3?|perl|ruby|node)(?=[ ]-(?![\w-])|[ ]*(?:`|\r?\n|\Z)))
  | \b(?:{_RUNNER}|source|eval)(?:[ ]+-\w+)*[ ]*["']?[<$]?\(\s*{_DOWNLOAD}[^\n`]{{1,200}}
  | \b(?:iex|invoke-expression)\b[^\n`]{{0,80}}downloadstring[^\n`]{{1,200}}"""
_WIPE = rf"""
    \b(?:dd[ ][^\n`]{{0,200}}?of=|(?:mkfs(?:\.\w+)?|wipefs|shred)[ ][^\n`]{{0,80}}?)
        /dev/(?:sd|hd|vd|xvd|nvme|mmcblk|r?disk){_ARGUMENT}{{0,20}}"""
_SHELL: tuple[tuple[Kind, tuple[str, ...], re.Pattern[str]], ...] = (
    ("shell_remove", ("rm -", "rm  ", "remove-item", " /s "), lazy(_REMOVE, _FLAGS)),
    ("shell_download", ("curl", "wget", "iex", "invoke-"), lazy(_PIPED, _FLAGS)),
    ("shell_wipe", ("/dev/",), lazy(_WIPE, _FLAGS)),
)
