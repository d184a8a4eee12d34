import io
import json
from dataclasses import dataclass

import pytest

from moorline.cli import main


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def run(db, tmp_path, monkeypatch, capsys):
    """Runs a command on the store `db`, with words alone, and checks its exit status."""
    monkeypatch.setenv("MOORLINE_DB", db)
    monkeypatch.setenv("MOORLINE_EMBEDDER", "none")
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)

    def command(*arguments, stdin="", status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO(stdin))
        result = Result(main(list(map(str, arguments))), *capsys.readouterr())
        assert result.status == status, result
        return result

    return command


@pytest.fixture
def fails(run):
    """Runs a command that must fail with one line, and returns that line."""

    def command(*arguments, status=1):
        result = run(*arguments, status=status)
        [line] = result.err.splitlines()
        assert line.startswith("moorline: ") and not result.out
        return line

    return command


@pytest.fixture
def model(upstream, monkeypatch):
    monkeypatch.setenv("MOORLINE_UPSTREAM", upstream.url)
    monkeypatch.setenv("MOORLINE_MODEL", "mock")
    return upstream


@pytest.fixture
def write(tmp_path):
    def written(name, *records):
        (tmp_path / name).write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
        return name

    return written
