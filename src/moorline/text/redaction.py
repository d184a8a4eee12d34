"""Finds the values that must not be stored in clear: phone, ID and card numbers, and keys.

A false alarm costs little, since its owner gets the value back, so doubt counts as a find.
This runs on every stored string: cheap scans come first, and every pattern is linear.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from moorline.text.patterns import lazy
from moorline.text.spelling import Respelled

RULES_VERSION = 2
"""Goes up whenever the rules change what is found, because names are looked up in masked form."""

Kind = Literal["phone", "id", "card", "key"]


class Span(NamedTuple):
    start: int
    end: int
    kind: Kind


def find_sensitive(text: str) -> list[Span]:
    """The sensitive stretches of `text`, in order. Finds that overlap become one span."""
    plain = Respelled(text)
    spans = merged([*_numbers(plain.text), *_keys(plain.text)])
    return [Span(plain.original(start), plain.original(end), kind) for start, end, kind in spans]


def merged(found: Iterable[Span]) -> list[Span]:
    spans: list[Span] = []
    for span in sorted(found, key=lambda span: (span.start, -span.end)):
        if spans and span.start < spans[-1].end:
            spans[-1] = spans[-1]._replace(end=max(spans[-1].end, span.end))
        else:
            spans.append(span)
    return spans


# Numbers. `\b` is no use here: Chinese characters count as word characters.

_DIGIT_RUN = lazy(r"[0-9](?:[ .()-]{0,3}[0-9]){6,}+")
_PHONE = lazy(
    r"""(?<!\d)(?:
        (?:\(?(?:\+|00)?86\)?[ -]?)?1(?:[35789]\d|4[4-9]|6[2567])  # a Chinese mobile
            (?:[ .-]?\d{4}[ .-]?\d{4} | \d[ -]\d{3}[ -]\d{4} | \d[ -]\d{4}[ -]\d{3})
      | \(?0(?:10|2\d|[3-9]\d\d)(?:\)[ ]?|[ -])[2-9]\d{2,3}[ -]?\d{4}  # a Chinese landline
      | (?:1[ .-]?)?(?:\(\d{3}\)[ -]?\d{3}[ .-]?|\d{3}-\d{3}-|\d{3}\.\d{3}\.)\d{4}  # North America
      | [2-9]\d\d[ ]\d{3}[ ]\d{4}
      | 07\d{3}[ ]\d{3}[ ]?\d{3}  # a British mobile
    )(?!\d)""",
    re.ASCII | re.VERBOSE,
)
_INTERNATIONAL = lazy(r"(?<![0-9])\+[1-9](?:[ .()-]{0,3}[0-9]){6,14}(?![0-9])")
# Region, date of birth, serial. The check digit is not tested: a mistyped number still identifies.
_CHINESE_ID = lazy(
    r"(?<!\d)[1-8]\d{5}[ -]?(?:19|20)\d\d[ -]?(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])[ -]?\d{3}[\dXx]"
    r"(?!\d)",
    re.ASCII,
)
# A lookahead, so that a card is tried from each group of a longer run.
_CARD = lazy(
    r"""(?<!\d)(?<!\d\.)(?=2[2-7]|[3-69])(?=
        (\d{14,19} | \d{4}[ -]\d{6}[ -]\d{4,5} | \d{6}[ ]\d{10,13} | \d{4}(?:[ -]{1,2}\d{4}){3})
        ([ -]\d{1,3})?(?!\d)
    )""",
    re.ASCII | re.VERBOSE,
)
# After one of these words a number needs no particular shape, only a likely length.
_NUMBER_LABEL = lazy(
    r"""(?:(?P<phone>phone|\btel\b|mobile|\bcell\b|\bcall[ ]me|whatsapp|电话|手机|座机|電話|手機)
         | (?P<id>身份证|身分證) | (?P<card>card|卡号|银行卡|信用卡))
        (?:[ _]?(?:number|no\.?|is|at|on)|号码?|[是为\s"'\\:：=\#(]){0,8}$""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_LABELLED_DIGITS: dict[Kind, range] = {
    "phone": range(7, 16),
    "id": range(15, 19),
    "card": range(13, 20),
}
# Digits in any grouping, even one by one or over two lines. They count only as a whole.
_SCATTERED = lazy(r"[0-9](?:[\s_/·•-]{0,4}[0-9]){10,}+(?:[ ]?[Xx](?![A-Za-z]))?")
_SCATTERED_PHONE = lazy(r"(?:86)?1[3-9][0-9]{9}")
_SCATTERED_CARD = lazy(r"3[47][0-9]{13}|[456][0-9]{15}|62[0-9]{17}")
_DATE = lazy(r"(?:19|20)\d\d[.-]\d\d?[.-]\d\d?(?!\d)")


def _numbers(text: str) -> Iterator[Span]:
    yield from filter(None, map(_scattered, _SCATTERED.finditer(text)))
    for run in _DIGIT_RUN.finditer(text):
        start, end = run.span()
        if _is_letter(text[start - 1 : start]) and _is_letter(text[end : end + 1].strip("Xx")):
            continue  # the middle of a hash or of base64
        around = text, max(start - 2, 0), end + 1  # room for "(+" before and "X" after
        found = [
            *(Span(*match.span(), "id") for match in _CHINESE_ID.finditer(*around)),
            *(Span(*match.span(), "phone") for match in _PHONE.finditer(*around)),
            *filter(None, map(_international, _INTERNATIONAL.finditer(*around))),
            *filter(None, map(_card, _CARD.finditer(*around))),
        ]
        yield from found or _labelled_number(run)


def _scattered(run: re.Match[str]) -> Span | None:
    if run[0].isalnum():
        return None  # in one piece, so the stricter patterns judge it
    digits = "".join(filter(str.isalnum, run[0]))
    if _SCATTERED_PHONE.fullmatch(digits):
        return Span(*run.span(), "phone")
    if _CHINESE_ID.fullmatch(digits):
        return Span(*run.span(), "id")
    is_card = _SCATTERED_CARD.fullmatch(digits) and _passes_luhn(digits)
    return Span(*run.span(), "card") if is_card else None


def _passes_luhn(digits: str) -> bool:
    from stdnum import luhn

    return bool(luhn.is_valid(digits))


def _is_letter(character: str) -> bool:
    return character.isascii() and character.isalpha()


def _international(match: re.Match[str]) -> Span | None:
    import phonenumbers

    # Digits that follow the number may have been swept up, so try it without them too.
    for group in reversed(list(re.finditer("[0-9]+", match[0]))):
        if phonenumbers.is_possible_number_string(match[0][: group.end()], "ZZ"):
            return Span(match.start(), match.start() + group.end(), "phone")
    return None


def _card(match: re.Match[str]) -> Span | None:
    # A short last group is the end of a 19-digit number, or an expiry month or security code.
    for number in match[1] + (match[2] or ""), match[1]:
        if _passes_luhn(re.sub("[ -]", "", number)):
            return Span(match.start(), match.start() + len(number), "card")
    return None


def _labelled_number(run: re.Match[str]) -> Iterator[Span]:
    label = _NUMBER_LABEL.search(run.string, max(run.start() - 32, 0), run.start())
    if label and not _DATE.match(run[0]):
        digits = sum(map(str.isdigit, run[0]))
        for kind, lengths in _LABELLED_DIGITS.items():
            if label[kind] and digits in lengths:
                yield Span(*run.span(), kind)


# Keys.

_LONG_WORD = lazy(r"[A-Za-z0-9_.:-]{16,}")
_KNOWN_KEY = lazy(
    r"""(?<![A-Za-z0-9])(?:
        (?:sk|gsk|xai|pplx|nvapi|tvly|glpat|xox[a-z]|xapp|pypi)[-_](?=[\w-]{0,64}[A-Z\d])[\w-]{13,}
      | (?:gh[pousr]|github_pat|hf|npm|r8|rk_live|rk_test|whsec|shpat|dop_v1|lsv2)_
            (?=\w{0,64}[A-Z\d])\w{20,}
      | (?:AKIA|ASIA)[A-Z\d]{16} | (?:LTAI|AKID)[A-Za-z\d]{12,}  # AWS, Alibaba, Tencent
      | AIza[\w-]{30,} | ya29\.[\w.-]{20,} | GOCSPX-[\w-]{20,}  # Google
      | SG\.[\w-]{20,24}\.[\w-]{30,}  # SendGrid
      | [0-9a-f]{32}\.[A-Za-z\d]{16}(?![A-Za-z\d])  # Zhipu
      | \d{8,10}:AA[\w-]{30,}  # Telegram
      | (?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*  # a JSON Web Token
    )""",
    re.ASCII | re.VERBOSE,
)
_PRIVATE_KEY = lazy(
    r"""-----BEGIN[A-Z ]{0,20}PRIVATE[ ]KEY[A-Z ]{0,6}-----
        (?: (?:[^-]++|-(?!----))*+-----END[A-Z ]{0,40}-----
          | (?:\s*+[A-Za-z0-9+/=]{16,}+)++ )  # pasted without its last line""",
    re.VERBOSE,
)
_KEY_WORDS = ("key", "token", "secret", "pass", "pwd", "bearer", "basic", "密码", "口令", "钥")
_LABELLED_KEY = lazy(
    r"""(?P<option>--(?:[a-z]{1,12}-)?)?
        (?: (?P<password>password|passwd|passphrase|_pass|pwd|密码|口令)
          | (?:api|access|secret|private|auth|account|app)[ _-]?key | _key | secret | token
          | [密秘]钥 )
        (?: (?:\\*+["'`]|\*\*)?[ ]{0,8}(?:[:=：]|[ ]is\b:?|[是为][:：]?)(?:\*\*)?[ ]{0,8}
          | (?(option)[ ](?!-)|(?<=[码令钥])[ ]?) )  # a command's option, or Chinese, needs no sign
        (?: \\*+["'`](?P<quoted>[^\s"'`\\]{6,}+)
          | (?P<bare>[^\s"'`\\,;<>(){}\[\]\x7f-\U0010ffff]{6,}+) )
      | (?:bearer|authorization:[ ]basic)[ ](?P<credential>[\w.~+/=-]{12,}+)""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_URL_PASSWORD = lazy(r"://[^\s:/@]{0,64}:([^\s/@]{3,128})@")
_STAND_IN = lazy(r"[$<{\[]|your|x{4}|\*{3}|\.{3}", re.IGNORECASE)


def _keys(text: str) -> Iterator[Span]:
    for word in _LONG_WORD.finditer(text):
        for match in _KNOWN_KEY.finditer(text, *word.span()):
            yield Span(*match.span(), "key")
    if "PRIVATE KEY" in text:
        yield from (Span(*match.span(), "key") for match in _PRIVATE_KEY.finditer(text))
    if "://" in text:
        yield from (Span(*match.span(1), "key") for match in _URL_PASSWORD.finditer(text))
    lowered = text.lower()
    if any(word in lowered for word in _KEY_WORDS):
        for match in _LABELLED_KEY.finditer(text):
            if match.lastgroup and _looks_secret(match, match[match.lastgroup]):
                yield Span(*match.span(match.lastgroup), "key")


def _looks_secret(match: re.Match[str], value: str) -> bool:
    """Tell a value from the prose, code or stand-in that may follow the same label."""
    if _STAND_IN.match(value) and not re.search("[0-9]", value):
        return False
    if match["password"] and (match["quoted"] or re.search("[@#$%^&*!].", value)):
        return True
    mixed_case = value not in (value.lower(), value.upper())
    return bool(re.search("[0-9]", value)) or (len(value) >= 16 and mixed_case and "." not in value)
