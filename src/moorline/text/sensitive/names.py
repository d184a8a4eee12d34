"""The names and words that announce a secret, and what each leads one to expect."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from moorline.text.patterns import lazy
from moorline.text.sensitive.values import word_set, words_of


class Holds(IntEnum):
    """From the name whose value needs most proof to the one whose value needs least."""

    ANYTHING = 1
    """`key`, `auth`: only a random string is a secret."""
    TOKEN = 2
    """`token`, `stripe_key`: so is one with digits that is not a name."""
    KEY = 3
    """`api_key`, `secret`: so is a long word."""
    PASSWORD = 4
    PIN = 5


class Label(NamedTuple):
    name: str
    start: int
    holds: Holds

    @property
    def end(self) -> int:
        return self.start + len(self.name)

    @property
    def chinese(self) -> bool:
        return not self.name[-1].isascii()


_CHINESE = {
    **dict.fromkeys(["密码", "密碼", "口令"], Holds.PASSWORD),
    **dict.fromkeys(["密钥", "秘钥", "私钥", "密鑰", "金鑰", "授权码", "授權碼"], Holds.KEY),
    **dict.fromkeys(["令牌", "凭证", "憑證"], Holds.TOKEN),
    **dict.fromkeys(["安全码", "安全碼"], Holds.PIN),
}
_LAST_WORDS = {
    **dict.fromkeys(["pass", "pw", "pword", "psw", "pswd", "psk", "masterauth"], Holds.PASSWORD),
    **dict.fromkeys(["pin", "cvv", "cvc", "pincode"], Holds.PIN),
    **dict.fromkeys(["auth", "authorization", "credential", "credentials"], Holds.ANYTHING),
    **dict.fromkeys(["sig", "cookie"], Holds.ANYTHING),
    "bearer": Holds.TOKEN,
}
_STEM = lazy("pass|pw|ps[kw]|key|token|secret|auth|credential|bearer|pin|cv[vc]|sig|sess|cookie")
_CHINESE_LABEL = lazy("|".join(_CHINESE))
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_.-"
_NAME_END = lazy(r"(?:[a-z0-9_]|-(?=[a-z])){0,60}")

_PASSWORD = lazy(
    r"(?:pass(?:word|wd|phrase|code)|pwd|(?:db|user|root|admin|store|key|require|ssh|pg)pass)$"
)
_KEY = lazy(
    r"""(?: secret | (?:api|access|auth|refresh|bot|bearer)token
          | (?:api|access|secret|private|auth|account|app|encryption|signing|master|licen[cs]e)key
        )$""",
    re.VERBOSE,
)
_SESSION = lazy(r"sess(?:ion)?id$")
# Words after the last that leave it the same thing, unlike those in `password_file` or `key_id`.
_VARIANTS = word_set(
    "value str string text plain b base hex new old confirm confirmation again prod production "
    "dev test staging live"
)
# Words before the last that make it something else.
_NOT_SECRET = word_set(
    "cache sort primary foreign partition pub idempotency row object storage map hash lookup "
    "group page next continuation pad eos bos unk sep cls mask first second render forward "
    "backward"
)
_SWITCHES = word_set("has is use show hide no ask require")
_WITH_A_PIN = word_set("card atm bank sim user security door account")


def labels_in(text: str) -> Iterator[Label]:
    if text.isascii() or not _CHINESE_LABEL.search(text):
        return _latin(text)
    chinese = (Label(m[0], m.start(), _CHINESE[m[0]]) for m in _CHINESE_LABEL.finditer(text))
    return iter(sorted([*_latin(text), *chinese], key=lambda label: label.start))


def _latin(text: str) -> Iterator[Label]:
    # The dotted capital I is the one letter that grows when it is lowered.
    lowered, end = text.replace("İ", "i").lower(), 0
    while stem := _STEM.search(lowered, end):
        behind = lowered[max(stem.start() - 60, end) : stem.start()]
        start = stem.start() - (len(behind) - len(behind.rstrip(_NAME_CHARACTERS)))
        rest = _NAME_END.match(lowered, stem.end())
        end = rest.end() if rest else stem.end()
        name = text[start:end].lstrip("-.").removeprefix("self.").removeprefix("this.")
        if holds := _holds(name):
            if name.lower() == "key" and _KEY.search(
                lowered[max(start - 12, 0) : start - 1] + "key"
            ):
                holds = Holds.KEY
            yield Label(name, end - len(name), holds)


@lru_cache(maxsize=1024)
def _holds(name: str) -> Holds | None:
    words = words_of(name)
    while words and (words[-1] in _VARIANTS or words[-1].isdigit()):
        words.pop()
    if not words:
        return None
    joined = "".join(words)
    if len(words) > 1 and words[-2] in _SWITCHES:
        return None
    if _PASSWORD.search(joined):
        return Holds.PASSWORD
    if "public" in words[-3:-1] or (len(words) > 1 and words[-2] in _NOT_SECRET):
        return None
    if _KEY.search(joined):
        return Holds.KEY
    if words[-1].endswith("token") or (words[-1] == "key" and len(words) > 1):
        is_variable = name.isupper() and words[-1] != "key" and len(words) > 1
        return Holds.KEY if is_variable else Holds.TOKEN
    if words[-1].endswith("key") or _SESSION.search(joined):
        return Holds.ANYTHING
    holds = _LAST_WORDS.get(words[-1])
    if words[-1] == "pin" and len(words) > 1 and words[-2] not in _WITH_A_PIN:
        return None  # a pin on a circuit board
    return holds
