"""Credentials in a URL's authority, and URLs that are credentials themselves.

People paste passwords unescaped, so one may hold the `@`, `/`, `?` or `#` at which a strict parser
would end it. It is taken to run up to the `@` before what looks most like a host.
"""

import re
from collections.abc import Iterator

from moorline.text.patterns import lazy
from moorline.text.sensitive.spans import Span
from moorline.text.sensitive.values import is_stand_in, looks_random

_AFTER_SCHEME = lazy(r"""://((?:[^\s"`:\u2000-\U0010ffff]++|:(?!//))++)""")
_USER = lazy(r"[^:/?\#\[']{0,128}+:(?![0-9]{1,5}(?:[/?]|[,')](?![^@/]{0,40}@)|$))")
_HOST = lazy(
    r"@(?:\[[0-9a-fA-F:]++\]|[\w${}<>%-]*+(?P<dotted>(?:\.[\w-]++)++)?)(?P<port>:[0-9]++)?"
    r"(?![^/?,;'\\)\]>.:])"
)
_EXAMPLE = lazy(r"user(?:name)?:(?:pass(?:word|wd)?|pwd|token)", re.IGNORECASE)
_TOKEN_AS_USER = lazy(r"([\w-]{16,}+)(?::(?:x-oauth-basic)?)?@")
# Go's MySQL driver takes user:password@tcp(host), with no scheme.
_WITHOUT_SCHEME = lazy(r"""\w:([^\s"'`]{1,128}+)$""")
_AFTER_SCHEMELESS = lazy(r"@(?:tcp|unix)\(")
_WEBHOOK = lazy(
    r"(?:hooks\.slack\.com/services/\w++/\w++|/api/webhooks/[0-9]++|/bot/v2/hook)/([\w-]{16,}+)"
)


def in_urls(text: str) -> Iterator[Span]:
    if "@" in text:
        yield from filter(None, map(_in_authority, _AFTER_SCHEME.finditer(text)))
        yield from filter(None, map(_before_address, _AFTER_SCHEMELESS.finditer(text)))
    if "hook" in text:
        hooks = (hook for hook in _WEBHOOK.finditer(text) if not is_stand_in(hook[1]))
        yield from (Span(*hook.span(1), "key") for hook in hooks)


def _in_authority(url: re.Match[str]) -> Span | None:
    text, (start, end) = url.string, url.span(1)
    if (token := _TOKEN_AS_USER.match(text, start, end)) and looks_random(token[1]):
        return Span(*token.span(1), "key")
    if not (user := _USER.match(text, start, end)):
        return None
    last = None
    for host in _HOST.finditer(text, user.end(), end):
        last = host.start()
        if (host["dotted"] or host["port"]) and text.startswith(("/", "?", ",", "'"), host.end()):
            break  # Any later @ is in the path or the query.
    if (
        last is None
        or is_stand_in(text[user.end() : last])
        or _EXAMPLE.fullmatch(text, start, last)
    ):
        return None
    return Span(user.end(), last, "key")


def _before_address(address: re.Match[str]) -> Span | None:
    start = max(address.start() - 130, 0)
    match = _WITHOUT_SCHEME.search(address.string, start, address.start())
    if not match or match[1].startswith("//") or is_stand_in(match[1]):
        return None
    return Span(*match.span(1), "key")
