"""How a model's own token counts compare with ours, learnt from the usage it reports."""

from sqlalchemy import select, update

from moorline.store.catalog import label
from moorline.store.records import Records
from moorline.store.schema import calibrations

_MEMORY = 0.8
# Stands for earlier, agreeing prompts, so that a chat template's few tokens move nothing.
_PRIOR_TOKENS = 200
# Outside this range the report is of a truncated prompt, or leaves cached tokens out.
_PLAUSIBLE = (0.5, 3.0)


def _identity(records: Records, owner: str, model: str) -> dict[str, str]:
    return {"owner": label(owner, records.vault), "model": label(model, records.vault)}


def scale(records: Records, owner: str, model: str) -> float:
    """The model's tokens for each one that we count."""
    query = select(calibrations.c.counted, calibrations.c.reported)
    row = records.connection.execute(query.filter_by(**_identity(records, owner, model))).first()
    counted, reported = row or (0, 0)
    return round(float(reported + _PRIOR_TOKENS) / float(counted + _PRIOR_TOKENS), 2)


def observe(records: Records, owner: str, model: str, counted: int, reported: int) -> None:
    if not _PLAUSIBLE[0] * counted <= reported <= _PLAUSIBLE[1] * counted:
        return
    identity = _identity(records, owner, model)
    blank = identity | {"counted": 0, "reported": 0}
    records.connection.execute(records.database.upsert(calibrations, overwrite=False), blank)
    records.connection.execute(
        update(calibrations)
        .filter_by(**identity)
        .values(
            counted=calibrations.c.counted * _MEMORY + counted,
            reported=calibrations.c.reported * _MEMORY + reported,
        )
    )
