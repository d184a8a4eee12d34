"""The vector spaces that a store has met, each known by its model's vectors for a few probes."""

import hashlib
from collections.abc import Callable
from itertools import count

from sqlalchemy import select

from moorline.store.database import READER_WAIT_SECONDS, Database
from moorline.store.schema import properties


def name_space(database: Database, sample: bytes, is_alike: Callable[[bytes], bool]) -> str:
    """The name of the first space whose sample `is_alike`. Failing that, `sample` opens one."""
    # Rows are claimed in order, so two processes that bring one model at once agree on its name.
    samples = (_claim(database, f"vector space {number}", sample) for number in count())
    first = next(stored for stored in samples if stored == sample or is_alike(stored))
    return hashlib.sha256(first).hexdigest()[:12]


def _claim(database: Database, name: str, sample: bytes) -> bytes:
    """What the row holds, which is `sample` if it was free."""
    query = select(properties.c.body).filter_by(name=name)
    with database.read() as connection:
        stored: bytes | None = connection.scalar(query)
    if stored is None:
        with database.write_within(READER_WAIT_SECONDS) as connection:
            insert = database.upsert(properties, overwrite=False)
            connection.execute(insert, {"name": name, "body": sample})
            stored = connection.scalar(query)
    return stored or sample
