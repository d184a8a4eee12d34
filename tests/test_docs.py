"""The manual's examples run, and its links lead somewhere."""

import io
import json
import re
import shlex
from pathlib import Path

import pytest
import typer

from moorline import Engine, cli
from moorline.settings import Settings
from tests.documents.samples import pdf
from tests.formats.samples import chatgpt, said, zipped

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
SHELL = re.compile(r"^```sh\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"(?:^|`)(?:scripts/)?moorline ([^`\n]+)", re.MULTILINE)


def pages(having=""):
    chosen = [page for page in PAGES if having in page.read_text()]
    return pytest.mark.parametrize("page", chosen, ids=[page.name for page in chosen])


@pages("```python")
def test_examples_run(page, upstream, embedder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_BASE_URL", upstream.url)
    monkeypatch.setenv("MOORLINE_MODEL", "mock")
    names = {"__name__": "example"}
    for example in EXAMPLE.findall(page.read_text()):
        exec(compile(example, page.name, "exec"), names)
    assert all(not request.problems for request in upstream.requests)


def commands_in(text):
    return [shlex.split(line, comments=True) for line in COMMAND.findall(text)]


@pages("moorline ")
def test_commands_and_their_flags_exist(page):
    root = typer.main.get_command(cli._app())
    for words in commands_in(page.read_text()):
        command, rest = root, list(words)
        while hasattr(command, "commands") and rest and not rest[0].startswith("-"):
            command = command.commands[rest.pop(0)]
        if command is not root and hasattr(command, "commands"):
            command = next(iter(command.commands.values()))
        flags = {"--help", *(flag for parameter in command.params for flag in parameter.opts)}
        assert {word for word in rest if word.startswith("-")} <= flags, words


@pytest.fixture
def desk(upstream, db, tmp_path, monkeypatch):
    """The files and the store that the shell examples speak of. Gives the ids that theirs mean."""
    monkeypatch.chdir(tmp_path)
    settings = {"DB": db, "UPSTREAM": upstream.url, "MODEL": "mock", "EMBEDDER": "none"}
    for name, value in settings.items():
        monkeypatch.setenv(f"MOORLINE_{name}", value)
    manual = (ROOT / "docs/evaluation.md").read_text()
    recall, drift = re.findall(r"^```json\n(.*?)^```", manual, re.MULTILINE | re.DOTALL)
    files = {"cases.jsonl": recall, "shifts.jsonl": drift, "lean.toml": "window_rounds = 4"}
    files |= {"messages.json": json.dumps(said("No contract.", "Noted.")), "wiki/a.md": "# Leave"}
    Path("wiki").mkdir()
    for name, text in files.items():
        Path(name).write_text(text)
    Path("contract.pdf").write_bytes(pdf(["Rent is due on the first of the month."]))
    Path("chatgpt-export.zip").write_bytes(zipped({"conversations.json": [chatgpt()]}))
    assert cli.main(["import", "messages.json", "--session", "support"]) == 0
    with Engine(background=False) as engine:
        engine.knowledge("handbook")
        chat = engine.session("support")
        chat.update(capture=True)
        reply = chat.ask("Which plans are there?").node
        return {
            "5fcdd1d5": reply.parent,
            "0682ec6f": reply.id,
            "79f0b041": chat.add("note", "Trains run hourly.").id,
            "3f9a": chat.memory.add("The budget is 2,000 euros").id,
            "b71c": chat.memory.add("The user has a dog").id,
            "1c5e0020ab34": engine.tokens.make("acme")[1].id,
        }


def shell_examples(*names):
    """All but `serve`, which does not end, and the demo and checks, which have their own tests."""
    for name in names:
        for block in SHELL.findall((ROOT / "docs" / name).read_text()):
            lines = [
                c for c in commands_in(block) if c[0] not in ("serve", "demo") and c != ["eval"]
            ]
            if lines:
                yield pytest.param(lines, id=f"{name}-{lines[0][0]}")


@pytest.mark.parametrize("lines", list(shell_examples("quickstart.md", "cli.md", "evaluation.md")))
def test_shell_examples_run(lines, desk, monkeypatch, capsys):
    for words in lines:
        monkeypatch.setattr("sys.stdin", io.StringIO("Hello\n"))
        agreed = ["--yes"] if {"delete", "delete-owner"} & set(words) else []
        assert cli.main([desk.get(word, word) for word in words] + agreed) == 0, words
        assert any(capsys.readouterr()), words


@pages()
def test_links_resolve(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_setting_is_documented():
    page = (ROOT / "docs/configuration.md").read_text()
    assert [name for name in Settings.model_fields if f"`{name}`" not in page] == []
