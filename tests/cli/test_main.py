import os
import signal
import subprocess
import sys
import urllib.request

import pytest
import typer

from moorline import cli
from moorline.cli.terminal import inert, one_line, say_table

HOSTILE = "[bold red]x[/] :smile: \x1b[2J\x1b]0;title\x07\x9b31m\u202e"


def leaves(command, path=()):
    for name, child in getattr(command, "commands", {}).items():
        yield from leaves(child, (*path, name))
    if not hasattr(command, "commands"):
        yield path, command


def test_every_command_has_help_and_takes_a_store(run):
    for path, _ in leaves(typer.main.get_command(cli._app())):
        assert "--db" in run(*path, "--help").out, path


def test_help_imports_nothing_heavy():
    program = "import sys, moorline.cli; moorline.cli.main(['--help']); print(*sys.modules)"
    words = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert "demo" in words
    assert not {"numpy", "pydantic", "rich", "sqlalchemy", "openai"} & set(words.split())


def test_no_arguments_show_help_and_the_version_is_there(run):
    assert "Commands:" in run().out
    assert run("--version").out.startswith("moorline ")


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["frobnicate"], 2, "No such command"),
        (["context", "--budget", "lots"], 2, "--budget"),
        (["context"], 1, "no session yet"),
        (["chat"], 1, "No model is configured"),
        (["import", "absent.json"], 1, "absent.json: there is no such file"),
        (["eval", "absent.jsonl"], 1, "absent.jsonl: No such file"),
        (["eval", "--budget", "2,000"], 2, "whole numbers"),
        (["eval", "--check", "all"], 2, "no check 'all'"),
        (["eval", "--policy", "best"], 1, "unknown policy"),
        (["eval", "--report", "absent/report.html"], 1, "no such folder"),
        (["demo", "--language", "fr"], 2, "use en or zh"),
        (["serve", "--port", "70000"], 1, "'port'"),
    ],
)
def test_a_failure_is_one_line(fails, arguments, status, cause):
    assert cause in fails(*arguments, status=status)


def test_a_mistyped_store_is_not_created(fails, tmp_path):
    assert "no store at typo.db" in fails("sessions", "--db", "typo.db")
    assert not (tmp_path / "typo.db").exists()


def test_text_is_never_markup_or_an_escape_code(run, engine, model):
    chat = engine.session(HOSTILE)
    node = chat.add("user", HOSTILE)
    chat.memory.add(HOSTILE)
    model.script(HOSTILE)
    for arguments in (
        ["sessions"],
        ["sessions", "show", chat.id],
        ["context", HOSTILE],
        ["context", "--why", node.id],
        ["context", "--json"],
        ["memory"],
        ["chat", "-s", chat.id],
    ):
        result = run(*arguments, stdin="/retry\n")
        assert "[bold red]x[/] :smile:" in result.out, arguments
        assert not set("\x1b\x07\x9b\u202e") & set(result.out + result.err), arguments
    assert HOSTILE in [m["content"] for m in run("context", "--json").json["messages"]]


def test_ordinary_text_is_left_alone_and_clipped_by_columns():
    assert inert("一\t👩‍👩‍👧\r\nb") == "一\t👩‍👩‍👧\nb"
    assert one_line("订单\n数据库迁移", 8) == "订单 数…"
    assert one_line("short", 5) == "short"


def test_a_table_is_aligned_and_wraps_its_widest_column(capsys, monkeypatch):
    monkeypatch.setattr("moorline.cli.terminal._PIPED_WIDTH", 30)
    rows = [["a1", "", "订单 one two three four", 1200], ["b2", "", "five", 7]]
    say_table(["Id", "Empty", "Text", ">Tokens"], rows)
    assert capsys.readouterr().out.splitlines() == [
        "Id  Text                Tokens",
        "─" * 30,
        "a1  订单 one two three   1,200",
        "    four",
        "b2  five                     7",
    ]


def test_serve_answers_opens_a_browser_on_request_and_stops_quietly(db, tmp_path):
    opened = tmp_path / "opened"
    os.mkfifo(opened)
    environment = os.environ | {
        "MOORLINE_EMBEDDER": "none",
        "BROWSER": f"sh -c 'echo \"$0\" > {opened}' %s",
    }
    command = [sys.executable, "-m", "moorline", "serve", "--db", db, "--port", "0", "--open"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment, **pipes) as server:
        try:
            link = server.stdout.readline().split()[-1]
            assert opened.read_text().strip() == link
            address, token = link.split("/?token=")
            headers = {"Authorization": f"Bearer {token}"}
            request = urllib.request.Request(f"{address}/api/sessions", headers=headers)
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as page:
                assert page.status == 200
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate(timeout=30)[1]
