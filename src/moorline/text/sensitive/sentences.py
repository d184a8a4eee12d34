"""Secrets that are told in a sentence, in English or Chinese."""

import re

from moorline.text.patterns import lazy
from moorline.text.sensitive.names import Holds, Label
from moorline.text.sensitive.values import (
    Value,
    is_code,
    is_name,
    is_stand_in,
    looks_random,
    names_a_secret,
    passphrase_at,
    value_at,
)
from moorline.text.wordlists import STOP_WORDS

# The label, then perhaps whose it is, then a verb or a sign.
_ENGLISH = lazy(
    r"""(?:[ ](?:code|number))?(?:[ ]\([^()\n]{1,30}\))?
        (?P<whose>[ ](?:for|of|on|at|to|in|from|that|i|we|you|they|has|got)
            (?:[ ][^\s,;:?!]{1,40}+(?<!\.)){0,7}?)??
        (?: (?P<verb>[ ](?:is|was|are|will[ ]be)|['’]s)
                (?:[ ](?:now|still|just|currently|always|actually|(?:re)?set[ ]to|changed[ ]to))?
                (?:[ ]?[:=]\s{0,4}|[ ])
          | [ ](?:to|as|[-=]>?)[ ] | [ ]?[:：]\s{0,4} )(?:\*\*)?""",
    re.IGNORECASE | re.VERBOSE,
)
_CHINESE = lazy(
    r"""[码碼]?(?:\([^()\n]{1,12}\))?
        (?P<whose>[，,]?[ ]?[\u4e00-\u9fff]{0,10}?)
        (?P<verb>(?:[是为為成]|改)了?[ ]?[:：]?|[ ]?(?:\*\*)?["']?[:：=])\s{0,4}(?:\*\*[ ]?)?
        (?![\u4e00-\u9fff])""",
    re.VERBOSE,
)
_ABOUT_A_PASSWORD = lazy(
    "算法|长度|字段|格式|方式|文件|路径|规则|策略|类型|函数|变量|参数|工具|框|学|错误"
)
_MEASURED = lazy(
    "[ ]?(?:位|个|天|次|加密|编码|哈希|存储|标签|类型|函数|算法|格式|字段"
    "|characters|chars|digits|bytes|bits)"
)
# The label is the subject of its clause: "my wifi password is", but not "if password is".
_SUBJECT = lazy(
    r"""(?: \b(?:my|our|his|her|their|the|[a-z]+['’]s)[ ](?:[\w-]+[ ]){0,2}
          | ^ | [\n"] | [.,][ ] | and[ ] )
        (?!if[ ]|when[ ])(?:[\w-]+[ ])?$""",
    re.IGNORECASE | re.VERBOSE,
)
_CLAUSE_END = lazy(
    r"$|[\n,;!?)\"]|\.(?!\w)|[ ](?:and|but|until|so|if|now|please)\b|[ ]?[^\x00-\x7f]"
)
_WORD = lazy(r"[A-Za-z][a-z]*(?:[-'/][A-Za-z][a-z]*)*!*|[A-Z]+")
_TOKEN = lazy(r"[\w.~/=@!#-]{6,}")
_QUANTITY = lazy(r"[0-9]{1,3}(?:[-+.~][0-9]{0,3})?(?:-?[a-z]+)?|(?i:sha|aes|rsa|md|utf)-?[0-9]+")
# What is said about a password, as opposed to what it is.
_PREDICATE = lazy(
    r"""\w{3,}(?:ed|ing|[ai]ble|ive|ous|ful|less|ally) | used | different | identical | important
      | necessary | temporary | permanent | present | absent | sufficient | public | numeric
      | confidential | essential | critical | crucial | visible
      | (?:in|un)?(?:correct|valid|secure|safe|known|set|sent|right|clear|complete)
      | wrong | weak(?:er)? | strong(?:er)? | long(?:er)? | short(?:er)? | simple | complex | easy
      | hard | good | bad | fine | blank | old | new | same | lost | gone | stolen | forgotten
      | reset | given | shown | written | kept | found | read | private | unique | random | ready
      | mandatory | mine | enough | better | plain(?:text)? | cleartext | case-\w+""",
    re.IGNORECASE | re.VERBOSE,
)
_SAID_BEFORE = lazy(
    r"""(?<![!-~])["'“]?([!-~]{6,64}?)["'”]?
        (?:[ ](?:is|was|as)[ ](?:my|our|the|his|her)[ ](?:\w{1,20}[ ]){0,2}
          | [ ]?(?:就?是|作为|当作?|做)[\u4e00-\u9fff]{0,6} )$""",
    re.VERBOSE,
)
_LINKS = (" is ", " was ", " as ", "是", "作", "当", "做")


def said_after(text: str, label: Label) -> Value | None:
    """As in "my password for the router is …" or 密码改成了…."""
    link = _CHINESE.match(text, label.end)
    if link and (label.chinese or not link[0].isascii()):
        if _ABOUT_A_PASSWORD.search(link["whose"]):
            return None
        return _told(text, label, link.end(), may_be_word=True)
    if label.name.lower() == "pass" or label.holds is Holds.ANYTHING:
        return None  # too often an ordinary word
    if link := _ENGLISH.match(text, label.end):
        is_subject = _SUBJECT.search(text, max(label.start - 60, 0), label.start)
        if link[0] in (" = ", ": ", ":") or (link[0] == " - " and label.holds < Holds.PASSWORD):
            return None  # an assignment, which is judged as one, or a subtraction
        if value := _told(text, label, link.end(), may_be_word=bool(link["verb"] and is_subject)):
            return value
    spaced = text.startswith(" ", label.end)
    if label.chinese:
        return _told(text, label, label.end + spaced, may_be_word=not spaced)
    value = _told(text, label, label.end + 1, may_be_word=False) if spaced else None
    is_clear = value and (label.holds >= Holds.PASSWORD or looks_random(value.text))
    return value if is_clear else None


def said_before(text: str, label: Label) -> Value | None:
    """As in "… is my password" or …是我的密码."""
    start = max(label.start - 120, 0)
    if label.holds < Holds.KEY or not any(link in text[start : label.start] for link in _LINKS):
        return None
    match = _SAID_BEFORE.search(text, start, label.start)
    if not match or not (_CLAUSE_END.match(text, label.end) or _is_last_noun(text, label)):
        return None
    return _told(text, label, match.start(1), may_be_word=False)


def _is_last_noun(text: str, label: Label) -> bool:
    following = text[label.end : label.end + 20].split()[:1]
    return bool(following) and (following[0] in STOP_WORDS or following[0].endswith("where"))


def _told(text: str, label: Label, start: int, *, may_be_word: bool) -> Value | None:
    if not (value := value_at(text, start)) or is_stand_in(value.text):
        return None
    said = value.text
    if _MEASURED.match(text, value.end) or is_code(text, value) or said.startswith(("--", ":")):
        return None
    if label.holds is Holds.PIN:
        return value if said.isdigit() and 3 <= len(said) <= 8 else None
    if looks_random(said):
        return value
    if len(said) < 4 or names_a_secret(said) or _QUANTITY.fullmatch(said):
        return None
    has_digit = any(map(str.isdigit, said))
    if label.holds < Holds.PASSWORD:
        if label.holds is Holds.KEY and label.chinese and len(said) >= 16 and said.isascii():
            return value
        return value if has_digit and _TOKEN.fullmatch(said) and not is_name(said) else None
    if value.quoted:
        return value if may_be_word or text[value.end] != "`" or has_digit else None
    if not _WORD.fullmatch(said):
        is_unusual = has_digit or not is_name(said)
        return value if is_unusual or (may_be_word and said.isalpha()) else None
    return _plain_words(text, value) if may_be_word else None


def _plain_words(text: str, value: Value) -> Value | None:
    """A word after "my password is" is the password, unless it is something said about one."""
    word = value.text.rstrip("!").lower()
    if not _CLAUSE_END.match(text, value.end):
        return None if word.endswith(("ed", "ing", "ly")) else passphrase_at(text, value.start)
    return None if word in STOP_WORDS or _PREDICATE.fullmatch(word) else value
