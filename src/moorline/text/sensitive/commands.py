"""Passwords that are marked only by their place: in a command line, in SQL, or in a call."""

import re
from collections.abc import Iterator

from moorline.text.patterns import lazy
from moorline.text.sensitive.spans import Span
from moorline.text.sensitive.values import Value, is_stand_in, value_at

# What stands just before the password in each program's arguments. Options with a name such as
# `--password` need no entry, since they are labels.
_USER = r"""\\*+["']?[^\s:%"']{0,80}+"""
_BEFORE_PASSWORD = {
    r"mysql[a-z]{0,8}|mariadb(?:-[a-z]{1,8})?|7z[az]?|(?:un)?rar": r"-p",
    r"mongo[a-z]{0,8}|sshpass|(?:docker|podman|helm registry|az|oc|cf) login": r"-p[ ]?",
    r"sqlcmd|bcp|isql|(?:un)?zip|ipmitool|mosquitto_[ps]ub": r"-P[ ]?",
    r"redis-cli|valkey-cli": r"-a[ ]",
    r"ldap[a-z]{3,6}": r"-w[ ]?",
    r"openssl": r"-k[ ]|pass:",
    r"curl": rf"(?:-[a-zA-Z]{{0,5}}[uU][ ]?|--(?:proxy-)?user[ =]){_USER}:",
    r"https?|xh": rf"(?:-a[ ]|--auth[ =]){_USER}:",
    r"smbclient|rpcclient": rf"(?:-U[ ]?|--user[ =]){_USER}%",
    r"lftp": r"-u[ ][^\s,]{1,80}+,",
    r"sqlplus|rman|(?:exp|imp)dp": r"\w{1,40}+/",
    r"htpasswd": r"-[a-zA-Z]{0,4}b[a-zA-Z]{0,4}[ ](?:\S{1,200}+[ ]){1,2}(?=\S++[ ]*+(?:$|[\n|]))",
}
_PROGRAM = lazy(
    rf"(?<![\w.-])(?:{'|'.join(f'({name})' for name in _BEFORE_PASSWORD)})(?:\.exe)?[ ]", re.ASCII
)
_OPTIONS = [lazy(rf"(?<=\s)(?:{before})(?=\S)") for before in _BEFORE_PASSWORD.values()]
_ARGUMENTS = lazy(r"""(?:[^\n|;&"'\\]++|\\\s*+|"[^"]{0,2000}+"|'[^']{0,2000}+'|["']|&(?=\w))*+""")
_WORD = lazy(r"""(?:[^\s"'`\\|;\u2000-\U0010ffff]|\\[^\s"'\\]|[;|](?=\S)){1,200}+""")
_ORACLE = lazy("sqlplus|rman|expdp|impdp")
_PORTS = lazy(r"[0-9.]+:[0-9:]+")

_PIPED = lazy(
    r"""echo[ ](?:-n[ ])?["']?(?:[\w.-]{1,40}:(?=[^\n|]{1,200}\|[ ]?(?:sudo[ ])?chpasswd))?
        ([^\n|"']{1,200}?)["']?[ ]?\|[ ]?
        (?:sudo[ ]-\w{0,3}S|(?:sudo[ ])?(?:chpasswd|[^\n|]{0,120}--(?:password-)?stdin\b))""",
    re.VERBOSE,
)
_SQL = lazy(r"identified\s+(?:with\s+\w+\s+)?by\s+(?:password\s+)?", re.IGNORECASE)
_SQL_USER = lazy(r"\b(?:user|grant|role|link)\b[^;.]*$", re.IGNORECASE)
_LOGIN = lazy(
    r"""(?:[aA]uth(?:[ ]?=[ ]?)?|[lL]ogin|Credentials?)\(\\*+(["'])[^"'\n]{1,80}+\1,[ ]?"""
)


def in_commands(text: str) -> Iterator[Span]:
    values: list[Value | None] = []
    if " -" in text or ("/" in text and _ORACLE.search(text)):
        values += _in_arguments(text)
    if "|" in text:
        values += (Value(match[1], match.start(1)) for match in _PIPED.finditer(text))
    if "identified" in text or "IDENTIFIED" in text:
        values += (_in_sql(text, match) for match in _SQL.finditer(text))
    if "(" in text and ("uth" in text or "ogin(" in text or "Credential" in text):
        arguments = (value_at(text, match.end()) for match in _LOGIN.finditer(text))
        values += (value for value in arguments if value and value.quoted)
    for value in values:
        if value and not is_stand_in(value.text):
            yield Span(value.start, value.end, "key")


def _in_arguments(text: str) -> Iterator[Value | None]:
    read = [0] * len(_OPTIONS)  # how far, for each kind of program
    for program in _PROGRAM.finditer(text):
        kind = (program.lastindex or 1) - 1
        if program.start() < read[kind] or not (arguments := _ARGUMENTS.match(text, program.end())):
            continue
        read[kind] = arguments.end()
        for option in _OPTIONS[kind].finditer(text, *arguments.span()):
            yield _argument(text, option)
            if program[0] == "sshpass ":
                break  # The rest is another command, where -p is a port.


def _argument(text: str, option: re.Match[str]) -> Value | None:
    start = option.end()
    if quote := next((mark for mark in "\"'" if mark in option[0]), None):  # -u "name:pass word"
        end = text.find(quote, start, start + 200)
        return Value(text[start:end].rstrip("\\"), start) if end > 0 else None
    if (value := value_at(text, start)) and value.quoted:
        return value
    if not (word := _WORD.match(text, start)) or word[0][0] == "-" or _PORTS.fullmatch(word[0]):
        return None
    return Value(word[0].partition("@")[0] if option[0].endswith("/") else word[0], start)


def _in_sql(text: str, clause: re.Match[str]) -> Value | None:
    """In a sentence, too, things are "identified by" something."""
    is_sql = clause[0].isupper() or _SQL_USER.search(
        text, max(clause.start() - 100, 0), clause.start()
    )
    if not is_sql or not (value := value_at(text, clause.end())):
        return None
    if clause[0].isupper():
        return None if value.text == "RANDOM" else value
    is_statement = ";" in text[value.end : value.end + 3]
    return value if is_statement or text[value.end : value.end + 1] == "'" else None
