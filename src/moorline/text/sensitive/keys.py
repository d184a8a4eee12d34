"""Keys whose own shape says what they are."""

import re
from collections.abc import Iterator

from moorline.text.patterns import lazy
from moorline.text.sensitive.spans import Span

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
_NAMED_ALIKE = lazy(r"sk(?:[-_][a-z]{2,12}[0-9]{0,5}){2,}")  # sk-ecdsa-sha2-nistp256
_PRIVATE_KEY = lazy(
    r"""-----BEGIN[A-Z ]{0,20}PRIVATE[ ]KEY[A-Z ]{0,6}-----
        (?: (?:[^-]++|-(?!----))*+-----END[A-Z ]{0,40}-----
          | (?:\s*+[A-Za-z0-9+/=]{16,}+)++ )  # pasted without its last line""",
    re.VERBOSE,
)


def known_keys(text: str) -> Iterator[Span]:
    for word in _LONG_WORD.finditer(text):
        for match in _KNOWN_KEY.finditer(text, *word.span()):
            if not _NAMED_ALIKE.fullmatch(match[0]):
                yield Span(*match.span(), "key")
    if "PRIVATE KEY" in text:
        yield from (Span(*match.span(), "key") for match in _PRIVATE_KEY.finditer(text))
