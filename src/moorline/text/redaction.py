"""Finds the values that must not be stored in clear: phone, ID and card numbers, and keys.

A miss leaves a secret on disk. A false alarm costs less, since its owner gets the value back, but
it puts a placeholder into exports, there and wherever the value is repeated.
"""

from moorline.text.sensitive.commands import in_commands
from moorline.text.sensitive.keys import known_keys
from moorline.text.sensitive.labels import labelled
from moorline.text.sensitive.numbers import numbers
from moorline.text.sensitive.spans import Kind as Kind
from moorline.text.sensitive.spans import Span as Span
from moorline.text.sensitive.spans import merged as merged
from moorline.text.sensitive.urls import in_urls
from moorline.text.spelling import Respelled

RULES_VERSION = 2
"""Goes up whenever the rules change what is found, because names are looked up in masked form."""


def find_sensitive(text: str) -> list[Span]:
    """The sensitive stretches of `text`, in order. Finds that overlap become one span."""
    plain = Respelled(text)
    spans = [*numbers(plain.text), *known_keys(plain.text), *_credentials(plain.text)]
    if plain.text is text:
        return merged(spans) if spans else spans
    spans = [Span(plain.original(start), plain.original(end), kind) for start, end, kind in spans]
    if "%2" in text:
        spans += _credentials(text)  # An escaped space or quote may be part of a password.
    return merged(spans)


def _credentials(text: str) -> list[Span]:
    return [*labelled(text), *in_commands(text), *in_urls(text)]
