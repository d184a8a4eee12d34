"""Phone, ID and card numbers. `\\b` is no use here: Chinese characters count as word characters."""

import re
from collections.abc import Iterator

from moorline.text.patterns import lazy
from moorline.text.sensitive.cards import cards_in, is_card
from moorline.text.sensitive.phones import phones_in
from moorline.text.sensitive.spans import Kind, Span

_DIGIT_RUN = lazy(r"[0-9](?:[ .()-]{0,3}[0-9]){6,}+")
# Region, date of birth, serial. The check digit is not tested: a mistyped number still identifies.
_CHINESE_ID = lazy(
    r"(?<!\d)[1-8]\d{5}[ -]?(?:19|20)\d\d[ -]?(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])[ -]?\d{3}[\dXx]"
    r"(?!\d)",
    re.ASCII,
)
# After one of these words a number needs no particular shape, only a likely length.
_NUMBER_LABEL = lazy(
    r"""(?:(?P<phone>phone|\bfax|\btel\b|mobile|\bcell\b|\bcall[ ]me|whatsapp
            |电话|手机|座机|電話|手機)
         | (?P<id>身份证|身分證) | (?P<card>card|visa|amex|卡号|银行卡|信用卡))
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
_ALPHANUMERIC = lazy(r"[A-Za-z0-9]{0,40}")
_HEX = lazy(r"[0-9a-fA-F]+")
_DIGIT = lazy(r"[0-9]")
_SHORTEST_HASH = 16


def numbers(text: str) -> Iterator[Span]:
    yield from filter(None, map(_scattered, _SCATTERED.finditer(text)))
    for run in _DIGIT_RUN.finditer(text):
        if _is_in_hash(run):
            continue
        start, end = max(run.start() - 2, 0), run.end() + 1  # room for "(+" before and "X" after
        found = [
            *(Span(*match.span(), "id") for match in _CHINESE_ID.finditer(text, start, end)),
            *phones_in(text, start, end),
            *cards_in(text, start, end),
        ]
        yield from found or _labelled_number(run)


def _is_in_hash(run: re.Match[str]) -> bool:
    """Whether the letters around some digits make a hash, Base64 or a hex literal of them."""
    text, (start, end) = run.string, run.span()
    before = _leading_alphanumerics(text[max(start - 40, 0) : start][::-1])[::-1]
    after = _leading_alphanumerics(text[end : end + 40])
    around = before + after
    if before.startswith(("0x", "0X", "0o")):
        return True
    if _HEX.fullmatch(around) and run[0].isdigit():
        is_long = len(around) >= 4 and len(around + run[0]) >= _SHORTEST_HASH
        return is_long or bool(before and after)
    return bool(before and after.strip("Xx")) and bool(_DIGIT.search(around) or len(around) > 30)


def _leading_alphanumerics(text: str) -> str:
    match = _ALPHANUMERIC.match(text)
    return match[0] if match else ""


def _scattered(run: re.Match[str]) -> Span | None:
    if run[0].isalnum():
        return None  # in one piece, so the stricter patterns judge it
    digits = "".join(filter(str.isalnum, run[0]))
    if _SCATTERED_PHONE.fullmatch(digits):
        return Span(*run.span(), "phone")
    if _CHINESE_ID.fullmatch(digits):
        return Span(*run.span(), "id")
    return (
        Span(*run.span(), "card") if _SCATTERED_CARD.fullmatch(digits) and is_card(digits) else None
    )


def _labelled_number(run: re.Match[str]) -> Iterator[Span]:
    label = _NUMBER_LABEL.search(run.string, max(run.start() - 32, 0), run.start())
    if label and not _DATE.match(run[0]):
        digits = sum(map(str.isdigit, run[0]))
        for kind, lengths in _LABELLED_DIGITS.items():
            if label[kind] and digits in lengths:
                yield Span(*run.span(), kind)
