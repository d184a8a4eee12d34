"""Phone numbers that need no label: by their grouping, or by a country's numbering plan."""

import re
from collections.abc import Iterator

from moorline.text.patterns import lazy
from moorline.text.sensitive.spans import Span

_NATIONAL = lazy(
    r"""(?<!\d)(?<!\b0\.)(?:
        (?:\(?(?:\+|00)?86\)?[ -]?)?1(?:[35789]\d|4[4-9]|6[2567])  # a Chinese mobile
            (?:[ .-]?\d{4}[ .-]?\d{4} | \d[ -]\d{3}[ -]\d{4} | \d[ -]\d{4}[ -]\d{3})
      | \(?0(?:10|2\d|[3-9]\d\d)(?:\)[ ]?|[ -])[2-9]\d{2,3}[ -]?\d{4}  # a Chinese landline
      | (?:1[ .-]?)?(?:\(\d{3}\)[ -]?\d{3}[ .-]?|\d{3}-\d{3}-|\d{3}\.\d{3}\.)\d{4}  # North America
      | (?P<spaced>[2-9]\d\d[ ]\d{3}[ ]\d{4})
      | (?<!\d\.)07[1-57-9]\d\d[ .-]?\d{3}[ .-]?\d{3}(?!-)  # a British mobile
      | \(?0(?:[12]\d{3}\)?[ ]\d{3}[ ]?\d{3} | [13]\d\d\)?[ ]\d{3}[ ]\d{4})  # a British landline
      | (?<![.-])(?P<trunk>0[1-9]\d{9,10})
    )(?!\d)""",
    re.ASCII | re.VERBOSE,
)
_INTERNATIONAL = lazy(
    r"(?:(?<![0-9])\+|(?<![\w.-])(?<!\d )00)[1-9](?:[ .()-]{0,3}[0-9]){6,14}(?!\d)", re.A
)
_PHONE_WORD = lazy(
    r"phone|\b(?:call|ring|dial|text|reach|contact|tel|cell|mobile|fax|number)\b|电话|手机|联系|打",
    re.ASCII | re.IGNORECASE,
)
_IN_A_ROW = lazy(r"[0-9][ .]$|^[ .][0-9]")
_DECIMAL_OR_DATE = lazy(r"\+(?:[0-9]+\.[0-9]+|[0-9]{4}-[01][0-9]-[0-3][0-9])")
_COUNTING = "01234567890123"


def phones_in(text: str, start: int, end: int) -> Iterator[Span]:
    for match in _NATIONAL.finditer(text, start, end):
        if not match.lastgroup or _is_likely(match):
            yield Span(*match.span(), "phone")
    yield from filter(None, map(_international, _INTERNATIONAL.finditer(text, start, end)))


def _is_likely(match: re.Match[str]) -> bool:
    """For the two shapes that may as well be sizes, padded ids or a row of a table."""
    text, (start, end) = match.string, match.span()
    if match["trunk"] and (match[0] in _COUNTING or not _is_assigned(match[0], "GB", "CN")):
        return False
    if _PHONE_WORD.search(text, max(start - 40, 0), end + 20):
        return True
    groups = match[0].split()
    if match["spaced"] and groups[-1].startswith("0"):
        return True
    if _IN_A_ROW.search(text[max(start - 2, 0) : start]) or _IN_A_ROW.match(text[end : end + 2]):
        return False
    if match["trunk"]:
        return True
    round_groups = sum(int(group) % 10 == 0 or int(group) % 16 == 0 for group in groups)
    return round_groups < 2 and _is_assigned(match[0], "US")


def _is_assigned(number: str, *regions: str) -> bool:
    import phonenumbers

    try:
        return any(phonenumbers.is_valid_number(phonenumbers.parse(number, r)) for r in regions)
    except phonenumbers.NumberParseException:
        return False


def _international(match: re.Match[str]) -> Span | None:
    import phonenumbers

    # Digits that follow the number may have been swept up, so try it without them too.
    for group in reversed(list(re.finditer("[0-9]+", match[0]))):
        number = match[0][: group.end()]
        if number.startswith("00"):  # It may be padding.
            is_phone = len(number) > 11 and _is_assigned(f"+{number[2:]}", "ZZ")
        elif _DECIMAL_OR_DATE.fullmatch(number):
            is_phone = _is_assigned(number, "ZZ")
        else:
            is_phone = phonenumbers.is_possible_number_string(number, "ZZ")
        if is_phone:
            return Span(match.start(), match.start() + group.end(), "phone")
    return None
