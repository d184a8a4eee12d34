"""Secrets that are marked by a label: a name, then a separator, then a value.

The name says how much proof the value needs (`names.py`). The separator says whether this is code,
configuration, markup or a sentence, and so whether a plain word can be the value.
"""

import re
from collections.abc import Iterator

from moorline.text.patterns import lazy
from moorline.text.sensitive.names import Holds, Label, labels_in
from moorline.text.sensitive.sentences import said_after, said_before
from moorline.text.sensitive.spans import Span
from moorline.text.sensitive.values import (
    LABEL_WORDS,
    Value,
    is_code,
    is_name,
    is_scrambled,
    is_stand_in,
    looks_random,
    names_a_secret,
    passphrase_at,
    value_at,
    whole,
    words_of,
)
from moorline.text.wordlists import STOP_WORDS

_SEPARATOR = lazy(
    r"""(?P<field>  # <add key="password" value="…">, a name and a value in YAML, a property list
            \\*+["']?,?\s{1,40}+\\*+["']?value\\*+["']?[ ]?[:=][ ]? | </key>\s{0,40}+<string> )
      | (?P<element> (?:["']|(?:[ ][\w:]{1,30}+=["'][^"'<>]{0,200}+["']){0,4})>
            \s{0,40}+(?:<!\[CDATA\[)? )
      | (?P<argument> \( | \\*+["'],[ ]? | \\*+["']?\]?[ ]?[!=]==?[ ]?(?=\\*+["'])
          | [ ]FOR[ ]\S{1,80}+[ ]=[ ] )
      | (?P<sign> (?:\\*+["'`]\]?|\*\*|\[\d{0,4}\])?
            (?::[ ]?&?[A-Za-z][\w\[\]| ]{0,30}(?<=[ ])(?==))?  # a type
            [ \t]{0,40}+(?::=|=>|\?=|=|:(?!:)|：)(?:\*\*(?!\*))?[ \t]{0,40}+
          | [ ]{1,40}+\|[ ]{1,40}+ )
      | (?P<space> [ \t]{1,40}+ )""",
    re.VERBOSE,
)
_ELEMENT_TEXT = lazy(r"(?<=CDATA\[).{1,200}?(?=\]\]>)|[^<>\n]{1,4096}+(?=\s{0,40}+</)")
_OPENING_TAG = lazy(r"""(?:<(?:\w+:)?|<key>|(?:name|key)=["'])$""")
_SETTER = lazy(r"(?:set|put|define|env|environ\.get|Property|[.:]add)\w{0,20}\(\\*[\"']$", re.I)
_DIRECTIVE = lazy(r"(?:^|\n)[ \t]*(?:ENV|ARG|setenv|\#define)[ ]+$|(?<![\w-])--?$", re.ASCII)
_SCHEME = lazy(r"(?:basic|bearer|token|bot|api-?key)[ ]", re.IGNORECASE)
_PIN = lazy(r"[0-9]{3,8}")
_TOKEN = lazy(r"(?![0-9_]{0,9}$)(?=.*[0-9])[\w.~/=@!-]+")
_MIXED = lazy(r"(?=.*[a-z])(?=.*[A-Z])(?=.*[0-9][A-Za-z])[A-Za-z0-9]+")
_IDENTIFIER = lazy(r"[A-Za-z_]+[0-9]?|[A-Za-z]+(?:-[A-Za-z]+)+")
_DECLARATION = lazy(r"(?:\b(?:const|let|var|val|final|String|string|auto)[ ]|\b(?:self|this)\.)$")
_LINE_START = lazy(r"(?:^|[\n`\"'])[ \t>*-]*$")
_LINE_END = lazy(r"""`|\\*["'](?!\w)|[ \t]*+(?:$|[\r\n\#]|[^\x00-\x7f])""")
_NEARBY = 600


def labelled(text: str) -> Iterator[Span]:
    passed = 0
    for label in labels_in(text):
        if label.start < passed:
            continue
        if value := _assigned(text, label) or said_after(text, label):
            passed = whole(text, value).end if len(value.text) > 100 else value.end
            yield Span(value.start, passed, "key")
        elif value := said_before(text, label):
            yield Span(value.start, value.end, "key")


def _assigned(text: str, label: Label) -> Value | None:
    if label.chinese or not (separator := _SEPARATOR.match(text, label.end)):
        return None
    form, start = separator.lastgroup, separator.end()
    before = text[max(label.start - 40, 0) : label.start]
    if form == "element" or separator[0].endswith("<string>"):
        content = _ELEMENT_TEXT.match(text, start)
        is_opening = _OPENING_TAG.search(before)
        value = Value(content[0].rstrip(), start, quoted=True) if content and is_opening else None
    else:
        value = value_at(text, start)
    if value and (scheme := _SCHEME.match(text, value.start)):
        value = value_at(text, scheme.end())
        label = label._replace(holds=max(label.holds, Holds.KEY))
    if not value or is_stand_in(value.text) or (not value.quoted and is_code(text, value)):
        return None
    if form == "argument" and not _is_literal_argument(label, separator[0], before, value):
        return None
    if label.name in ("PWD", "OLDPWD") and value.text.startswith("/"):
        return None  # the working directory
    if label.name.lower() == "pin" and separator[0] == " = " and not value.quoted:
        return None  # on a circuit board
    if form == "space" and not _takes_next_word(label, before, value):
        return None
    if not _suits(label, value, _is_in_shell_form(text, label, before, value)):
        return None
    if value.quoted or form != "sign" or not _IDENTIFIER.fullmatch(value.text):
        return value
    return _word_as_setting(text, label, before, value) if is_name(value.text) else value


def _is_literal_argument(label: Label, separator: str, before: str, value: Value) -> bool:
    """`put("password", "x")` sets a password, where `("password", "email")` lists two fields."""
    if separator == "(":
        method = label.name.rpartition(".")[2].lower()
        return value.quoted and (method in LABEL_WORDS or method.startswith(("set", "with", "api")))
    if "," not in separator:
        return value.quoted
    return value.quoted and (bool(_SETTER.search(before)) or looks_random(value.text))


def _takes_next_word(label: Label, before: str, value: Value) -> bool:
    """Options, SQL and a few configuration formats put only a space after the name."""
    if label.name.lower() == "bearer":
        return len(value.text) >= 12 and not is_name(value.text)
    if label.name in ("requirepass", "masterauth") or _DIRECTIVE.search(before):
        return value.quoted or not (value.text[0] == "-" or _is_prose(value.text))
    return value.quoted and label.name == "PASSWORD"


def _is_prose(word: str) -> bool:
    return word.lower() in STOP_WORDS or word in ("option", "flag", "argument", "parameter")


def _is_in_shell_form(text: str, label: Label, before: str, value: Value) -> bool:
    """`NAME=value`, `--name=value` or `?name=value`, where a bare word is never a variable."""
    if text[label.end : value.start] != "=":
        return False
    if text.startswith((",", ")"), value.end) and before.endswith(("(", ", ", "  ")):
        return False  # a keyword argument
    return label.name.isupper() or before.endswith(("-", "?", "&", ";"))


def _suits(label: Label, value: Value, in_shell_form: bool) -> bool:
    """Whether a literal could be what its label says it is."""
    holds, literal = label.holds, value.text
    if holds is Holds.PIN:
        return bool(_PIN.fullmatch(literal))
    if looks_random(literal):
        return True
    if holds is Holds.ANYTHING or literal.lower() == label.name.lower():
        return False
    own_words = LABEL_WORDS.intersection(words_of(label.name)) if value.quoted else LABEL_WORDS
    if not in_shell_form and names_a_secret(literal, own_words):
        return False
    if holds is Holds.PASSWORD:
        is_sentence = " " in literal and literal.endswith((".", ":", ": ", "?", " "))
        return len(literal) >= 3 and not is_sentence and not _is_chinese_text(literal)
    if len(literal) < 6 or " " in literal or not literal.isascii():
        return False
    if not (value.quoted or in_shell_form) and "key" in words_of(literal):
        return False  # a type or a variable, such as `Ed25519PrivateKey`
    if _MIXED.fullmatch(literal) and LABEL_WORDS.isdisjoint(words_of(literal)):
        return True
    if is_name(literal):
        is_constant = literal.startswith("_") or (literal.isupper() and "_" in literal)
        return holds is Holds.KEY and len(literal) >= 8 and not is_constant
    if holds is Holds.KEY or _TOKEN.fullmatch(literal):
        return True
    return len(literal) >= 8 and is_scrambled(literal)


def _is_chinese_text(literal: str) -> bool:
    return not literal.isascii() and any(word in literal for word in ("密码", "密碼", "口令"))


def _word_as_setting(text: str, label: Label, before: str, value: Value) -> Value | None:
    """A bare word is a literal in configuration, a variable in code, and prose in a manual."""
    word, after = value.text, text[value.end : value.end + 2]
    is_tight = text[label.end : value.start] == "="
    if _is_in_shell_form(text, label, before, value):
        return value
    if _DECLARATION.search(before) or _is_prose(word) or _is_variable(text, label, word):
        return None
    if word[-1].isdigit() and not names_a_secret(word[:-1]):
        return value
    if is_tight and after[:1] in (";", "&") and after[1:].isalpha():
        return value
    if not is_tight and (phrase := passphrase_at(text, value.start)):
        return phrase
    is_compound = "_" in word or not (word[1:].islower() or word.isupper() or "-" in word)
    if is_compound or not _LINE_END.match(text, value.end):
        return None
    if text[label.end : value.start] == ":" and before.endswith(("'", '"')):
        return None  # a name with a namespace
    return value if label.name.lower() != "pass" or _LINE_START.search(before) else None


def _is_variable(text: str, label: Label, word: str) -> bool:
    """Whether the lines above assign to `word`, or have it as a parameter."""
    above = text[max(label.start - _NEARBY, 0) : label.start]
    return any(word + sign in above for sign in (" =", ",", ")", ": ", "=None"))
