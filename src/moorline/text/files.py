"""Small settings files."""

import tomllib
from pathlib import Path
from typing import Any

from moorline.errors import InvalidInputError


def read_toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.expanduser().read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InvalidInputError(f"cannot read {file}: {error}") from None
