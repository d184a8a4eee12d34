"""Payment card numbers: an issuer's prefix, one of its lengths, and the check digit."""

import re
from collections.abc import Iterator

from moorline.text.patterns import lazy
from moorline.text.sensitive.spans import Span

# The lowest and the highest prefix of a range, and the lengths of the numbers in it.
_ISSUED = [
    ("4", "4", (16, 19)),  # Visa
    ("51", "55", (16,)),  # Mastercard
    ("2221", "2720", (16,)),
    ("34", "34", (15,)),  # American Express
    ("37", "37", (15,)),
    ("62", "62", (16, 17, 18, 19)),  # UnionPay
    ("9555", "9559", (16, 19)),  # older Chinese debit cards
    ("60", "60", (16, 19)),  # those too, Discover and RuPay
    ("644", "659", (16, 19)),
    ("3528", "3589", (16,)),  # JCB
    ("300", "305", (14,)),  # Diners Club
    ("36", "36", (14,)),
    ("38", "39", (14,)),
    ("2200", "2204", (16,)),  # Mir
    ("5018", "5038", (16, 18, 19)),  # Maestro
    ("6759", "6763", (16, 18, 19)),
]
# A lookahead, so that a card is tried from each group of a longer run.
_GROUPED = lazy(
    r"""(?<!\d)(?=
        ( (?<!\d\.)\d{13,19} | \d{4}[ .-]\d{6}[ .-]\d{4,5} | \d{6}[ ]\d{10,13}
        | \d{4}(?:[ -]{1,2}\d{4}){3} | \d{4}(?:\.\d{4}){3} )
        ([ .-]\d{1,3})?(?!\d)
    )""",
    re.ASCII | re.VERBOSE,
)
_CARD_WORD = lazy(r"card|visa|amex|maestro|debit|credit|\bcv[vc]|\bexp\b|卡", re.I | re.ASCII)
_OTHER_NUMBER = lazy(
    r"""(?:order|invoice|tracking|ticket|transaction|serial|reference|\bref|imei|[\W_]id|(?-i:Id)
          |订单|訂單|单号|單號|编号|編號|流水|运单|快递)
        (?:[ _]?(?:number|no\.?|id|is)|[号號]码?|[是为\s"'\\:：=\#]){0,8}$""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_NEARBY = 40


def cards_in(text: str, start: int, end: int) -> Iterator[Span]:
    for match in _GROUPED.finditer(text, start, end):
        # A short last group is the end of a 19-digit number, or an expiry month or security code.
        for number in dict.fromkeys([match[1] + (match[2] or ""), match[1]]):
            if _is_card_here(text, match.start(), number):
                yield Span(match.start(), match.start() + len(number), "card")
                break


def is_card(digits: str) -> bool:
    return _is_issued(digits) and _passes_luhn(digits)


def _is_card_here(text: str, start: int, number: str) -> bool:
    digits, before = "".join(filter(str.isdigit, number)), max(start - _NEARBY, 0)
    if len(digits) > 19 or digits[0] in "01" or not _passes_luhn(digits):
        return False
    if _CARD_WORD.search(text, before, start + len(number) + _NEARBY):
        return True  # so the issuer may be a local one
    return _is_issued(digits) and not (
        digits == number and _OTHER_NUMBER.search(text, before, start)
    )


def _is_issued(digits: str) -> bool:
    return any(
        len(digits) in lengths and low <= digits[: len(low)] <= high
        for low, high, lengths in _ISSUED
    )


def _passes_luhn(digits: str) -> bool:
    from stdnum import luhn

    return bool(luhn.is_valid(digits))
