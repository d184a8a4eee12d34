"""Each failure gives a clear error, loses nothing, and passes."""

import resource
import signal
from contextlib import closing, contextmanager

import pytest

from moorline.errors import StoreError
from moorline.store import database
from moorline.store.database import Database
from tests import crashes


def fails_and_recovers(chat, failure, message, text="lost"):
    chat.add("user", "before")
    with failure, pytest.raises(StoreError, match=message):
        chat.add("assistant", text)
    chat.add("assistant", "after")
    assert [node.content for node in chat.path()] == ["before", "after"]


@contextmanager
def files_limited_to(size):
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.sqlite
def test_a_disk_that_takes_no_more(chat):
    fails_and_recovers(chat, files_limited_to(1000), "full")


@pytest.mark.sqlite
def test_a_full_database(chat, engine):
    @contextmanager
    def full():
        for pages in (1, 2**30):
            with engine.runtime.store.database.read() as connection:
                connection.exec_driver_sql(f"PRAGMA max_page_count = {pages}")
            if pages == 1:
                yield

    fails_and_recovers(chat, full(), "disk is full", "word " * 5000)


def test_a_lock_held_by_another_program(open_engine, db, monkeypatch):
    @contextmanager
    def locked():
        with closing(Database(db)) as other, other.write() as connection:
            connection.exec_driver_sql("UPDATE sessions SET archived = archived")
            yield
            assert len(chat.nodes()) == 1  # reading goes on

    open_engine()
    monkeypatch.setattr(database, "LOCK_SECONDS", 0.2)
    chat = open_engine().session("chat")
    fails_and_recovers(chat, locked(), "locked by another program")


@pytest.mark.postgresql
def test_postgresql_stopping_and_restarting(chat, postgres):
    @contextmanager
    def stopped():
        postgres.stop()
        try:
            yield
        finally:
            postgres.start()

    fails_and_recovers(chat, stopped(), "PostgreSQL cannot be reached")
    with stopped():
        pass
    assert len(chat.nodes()) == 2  # A restart between two requests goes unnoticed.


@pytest.mark.postgresql
def test_an_error_never_shows_the_password(open_engine, postgres):
    url = postgres.url("absent").replace("moorline@", "moorline:hunter22@")
    with pytest.raises(StoreError, match='"absent" does not exist') as raised:
        open_engine(url)
    assert "hunter22" not in str(raised.value)


def test_kill_9(db):
    for seed, activity in enumerate(["writes", *crashes.ACTIVITIES]):
        acknowledged = crashes.crash(db, activity, seed)
        assert acknowledged or not seed


@pytest.mark.parametrize("url", ["sqlite://", "sqlite:///:memory:"])
def test_a_sqlite_url_with_no_file_makes_none(url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(StoreError, match="name a file"):
        Database(url)
    assert not list(tmp_path.iterdir())


def test_a_sqlite_url_may_name_a_driver(open_engine, tmp_path):
    open_engine(f"sqlite+pysqlite:///{tmp_path}/a.db").session("chat").add("user", "Hi")
    assert len(open_engine(tmp_path / "a.db").session("chat").nodes()) == 1


@pytest.mark.postgresql
def test_a_database_that_was_made_with_no_locale(open_engine, postgres):
    postgres.execute("CREATE DATABASE no_locale ENCODING 'SQL_ASCII' TEMPLATE template0")
    open_engine(postgres.url("no_locale")).session("中文").add("user", "你好")
    (node,) = open_engine(postgres.url("no_locale")).session("中文").nodes()
    assert node.content == "你好"
