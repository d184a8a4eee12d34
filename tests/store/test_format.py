import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from moorline import backups
from moorline.errors import StoreError
from moorline.store.migrations import VERSION_TABLE, VERSIONS
from moorline.store.schema import metadata
from tests.store.kept import FOLDER, account_of

_CRASH_AS_A_NEWER_RELEASE = """
import os, sqlite3, sys
connection = sqlite3.connect(sys.argv[1], isolation_level=None)
connection.execute("UPDATE moorline_version SET version_num = '9999'")
os._exit(0) if sys.argv[2] == "crashed" else connection.close()
"""


def test_the_migrations_make_the_schema(engine):
    with engine.runtime.store.database.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []


@pytest.mark.parametrize("version", VERSIONS)
def test_a_store_of_each_format_opens_whole(open_engine, db, version):
    backups.restore(FOLDER / f"{version}.zip", db)
    engine = open_engine()
    assert account_of(engine) == json.loads((FOLDER / f"{version}.json").read_bytes())
    engine.wait()
    chat = engine.sessions(owner="13900001111")[0]
    assert "13812345678" in str(chat.context("What is my number?").messages)


@pytest.mark.sqlite
@pytest.mark.parametrize("ending", ["closed", "crashed"])
def test_a_newer_store_is_refused_untouched(open_engine, db, tmp_path, ending):
    def files():
        # The -shm file is only shared memory, which every reader writes to.
        return {f.name: f.read_bytes() for f in tmp_path.iterdir() if not f.name.endswith("-shm")}

    open_engine(key="elsewhere").close()
    subprocess.run([sys.executable, "-c", _CRASH_AS_A_NEWER_RELEASE, db, ending], check=True)
    before = files()
    for attempt in (open_engine, lambda: backups.restore(FOLDER / "0001.zip", db, replace=True)):
        with pytest.raises(StoreError, match=r"format 9999.*upgrade Moorline"):
            attempt()
    assert files() == before


@pytest.mark.postgresql
def test_a_newer_database_is_refused(open_engine, db, postgres):
    open_engine().close()
    postgres.execute(f"UPDATE {VERSION_TABLE} SET version_num = '9999'", db)
    with pytest.raises(StoreError, match="upgrade Moorline"):
        open_engine()


def test_other_files_are_refused_untouched(open_engine, tmp_path):
    with closing(sqlite3.connect(tmp_path / "theirs.db")) as connection:
        connection.execute("CREATE TABLE theirs (a)")
    shutil.copy(__file__, tmp_path / "text.db")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    for name, cause in ("theirs.db", "another program's"), ("text.db", "not a Moorline store"):
        with pytest.raises(StoreError, match=cause):
            open_engine(tmp_path / name)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_an_up_to_date_store_loads_only_what_it_uses(open_engine, tmp_path):
    open_engine(tmp_path / "a.db").session("chat").add("user", "Hello")
    script = """if True:
        import sys, moorline
        with moorline.Engine(sys.argv[1], embedder="none", background=False) as engine:
            engine.session("chat").context("Hello again")
        print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path / "a.db"], text=True)
    unused = {"alembic", "cryptography", "sqlalchemy.dialects.postgresql", "moorline.memory.update"}
    assert "moorline.store.store" in loaded
    assert not unused.intersection(loaded.split())
