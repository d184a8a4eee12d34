"""Regular expressions that are compiled when first used, since most runs need few of them."""

import re
from typing import Any, cast


class _Lazy:
    def __init__(self, source: str, flags: int) -> None:
        self._recipe = source, flags

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(*self._recipe), name)
        setattr(self, name, found)  # From now on it costs what the pattern's own method does.
        return found


def lazy(source: str, flags: int = 0) -> re.Pattern[str]:
    """It has a pattern's methods, but cannot be passed to the functions of `re`."""
    return cast(re.Pattern[str], _Lazy(source, flags))
