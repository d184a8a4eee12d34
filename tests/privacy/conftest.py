import logging
import subprocess
import sys
import tempfile
import zlib

import pytest
from sqlalchemy import select

from moorline.store.database import Database
from moorline.store.schema import receipts

# In another process, because closing a file would drop this one's SQLite locks on it.
_PRINT_FILES = """
import pathlib, sys
for root in map(pathlib.Path, sys.argv[1:]):
    for file in filter(pathlib.Path.is_file, [root, *root.rglob("*")]):
        sys.stdout.buffer.write(file.read_bytes().replace(bytes(512), b""))
"""


@pytest.fixture
def found(db, tmp_path, request, monkeypatch, caplog):
    """Which of some texts are in the database's files, its journal, temporary files or logs."""
    caplog.set_level(logging.DEBUG, "moorline")
    postgres = request.getfixturevalue("postgres") if "://" in db else None
    (scratch := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))

    def search(*texts, postgres_journal=True):
        places = [tmp_path]
        if postgres:
            places += [postgres.files_of(db), postgres.log]
            places += [postgres.data / "pg_wal"] * postgres_journal
        command = [sys.executable, "-I", "-S", "-c", _PRINT_FILES, *places]
        data = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
        data = (data + caplog.text.encode() + _compressed_columns(db)).lower()
        return [text for text in texts if text.encode().lower() in data]

    return search


def _compressed_columns(db):
    database = Database(db)
    with database.read() as connection:
        layouts = connection.scalars(select(receipts.c.layout)).all()
    database.close()
    return b"".join(map(zlib.decompress, layouts))
