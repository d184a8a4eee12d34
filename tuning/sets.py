"""The sets that exist, their licences, and the one door through which fitting reads them."""

import gzip
import json
from dataclasses import dataclass, field
from pathlib import Path

MIT, APACHE, OWN, NON_COMMERCIAL = "MIT", "Apache-2.0", "this project's (MIT)", "CC BY-NC 4.0"
BOTH = f"{MIT} and {APACHE}"

LICENCES = {
    "agents/swe-bench": MIT,
    "agents/tau-bench": MIT,
    "documents/mtrag": APACHE,
    "drift/assistant": MIT,
    "drift/crosswoz-zh": APACHE,
    "drift/kdconv-zh": APACHE,
    "drift/tiage": MIT,
    "reading/faults": OWN,
    "recall/crosswoz-zh": APACHE,
    "recall/locomo": NON_COMMERCIAL,
    "recall/longmemeval": MIT,
    "recall/prefeval": NON_COMMERCIAL,
    "recall/scenarios": BOTH,
}
PERMITTED = (MIT, APACHE, BOTH, OWN)
# Their licences would allow fitting, but then their scores would say nothing.
KEPT_FOR_SCORING = ("documents/mtrag", "reading/")

_SUFFIX = ".jsonl.gz"


class DataError(Exception):
    """A set is missing, or may not be used as asked."""


def objection(name: str) -> str | None:
    """Why weights may not be fitted on a set, if they may not."""
    if name.startswith(KEPT_FOR_SCORING):
        return "it is kept for scoring"
    if name not in LICENCES:
        return "tuning/sets.py gives no licence for it"
    return None if LICENCES[name] in PERMITTED else f"its licence is {LICENCES[name]}"


@dataclass
class Data:
    """A folder of sets, each named by its path without the suffix."""

    folder: Path
    fitted_on: dict[str, str] = field(default_factory=dict)
    """The licence of each set that has been handed out for fitting."""

    def names(self, kind: str = "*") -> list[str]:
        paths = sorted(self.folder.glob(f"{kind}/*{_SUFFIX}"))
        return [f"{path.parent.name}/{path.name.removesuffix(_SUFFIX)}" for path in paths]

    def for_fitting(self, name: str) -> list[dict]:
        if reason := objection(name):
            raise DataError(f"Weights may not be fitted on {name}: {reason}.")
        self.fitted_on[name] = LICENCES[name]
        return self.for_scoring(name)

    def for_scoring(self, name: str) -> list[dict]:
        path = self.folder / f"{name}{_SUFFIX}"
        if not path.is_file():
            raise DataError(f"There is no {path}.")
        with gzip.open(path) as lines:
            return [json.loads(line) for line in lines]

    def note_own(self, *names: str) -> None:
        """Record files of this repository that are fitted on."""
        self.fitted_on |= dict.fromkeys(names, OWN)
