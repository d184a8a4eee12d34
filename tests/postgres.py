"""A real PostgreSQL server of one's own, in a temporary folder and on a private socket."""

import itertools
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg

_START_SECONDS = 60


def programs():
    """The folder that holds `initdb`, if any. Debian keeps it off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = debian[-1] if debian else shutil.which("initdb")
    return Path(found).resolve().parent if found else None


class Postgres:
    def __init__(self, *, durable=False):
        """Unless it is `durable` it never waits for the disk, which only a power cut would show."""
        # Not under pytest's folders: they are closed to other users, and too long for a socket.
        self.folder = Path(tempfile.mkdtemp(prefix="moorline-pg-", dir="/tmp"))
        self.data, self.log = self.folder / "data", self.folder / "server.log"
        self._settings = [
            "listen_addresses=",
            *(() if durable else ("fsync=off", "autovacuum=off")),
        ]
        self._numbers = itertools.count()
        self._spare = []
        self._process = None
        self._account = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            self._account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)

    def __enter__(self):
        try:
            options = ["--no-sync", "--auth=trust", "--username=moorline", "--encoding=UTF8"]
            if self._run("initdb", *options, "--locale=C").wait():
                raise RuntimeError(self.log.read_text())
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        settings = (f"--{setting}" for setting in self._settings)
        self._process = self._run("postgres", "-k", self.folder, "-p", "5432", *settings)
        deadline = time.monotonic() + _START_SECONDS
        while True:
            try:
                return self.execute("SELECT 1")
            except psycopg.OperationalError:
                if self._process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(self.log.read_text()) from None
                time.sleep(0.02)

    def stop(self):
        """Without a checkpoint or a word to its clients, so the next start is a crash recovery."""
        if self._process:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()

    def url(self, database):
        return f"postgresql://moorline@/{database}?host={self.folder}&port=5432"

    def new_database(self):
        name = f"store_{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    @contextmanager
    def database(self):
        """An empty database. Emptying one for the next test is much quicker than making one."""
        url = self._spare.pop() if self._spare else self.new_database()
        yield url
        self.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public", url)
        self._spare.append(url)

    def execute(self, statement, url=None):
        with psycopg.connect(url or self.url("postgres"), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def files_of(self, url):
        """The folder with one database's tables and indexes, brought up to date."""
        self.execute("CHECKPOINT")
        [(oid,)] = self.execute(
            "SELECT oid FROM pg_database WHERE datname = current_database()", url
        )
        return self.data / "base" / str(oid)

    def _run(self, program, *arguments):
        with self.log.open("ab") as log:
            command = [programs() / program, "-D", self.data, *arguments]
            return subprocess.Popen(
                command, stdout=log, stderr=log, cwd=self.folder, **self._account
            )
