"""All output passes through here, so that nobody's text is read as markup or as an escape code."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import compress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

# Controls but for tab and newline, overrides of the text's direction, and half characters.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PIPED_WIDTH = 120


def inert(text: str) -> str:
    """The text with each character that a terminal would obey spelled out."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, width: int | None = None) -> str:
    """At most `width` columns wide, where a Chinese character takes two."""
    from rich.cells import cell_len, set_cell_size

    line = inert(" ".join(text.split()))
    if width is None or (len(line) <= width and cell_len(line) <= width):
        return line
    return set_cell_size(line[:width], width - 1).rstrip() + "…"


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _PIPED_WIDTH
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def say(text: str = "", style: str = "") -> None:
    """Print text as it is, leaving long lines to the terminal."""
    console().print(inert(text), style=style, soft_wrap=True)


def note(text: str) -> None:
    """A remark that is no part of the command's result."""
    console(stderr=True).print(inert(text), style="dim", soft_wrap=True)


def say_json(data: object) -> None:
    text = json.dumps(data, ensure_ascii=False, indent=2)
    print(_UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text))


def say_table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], styles: Sequence[str] = ()
) -> None:
    """A heading that starts with ">" is for figures. `styles` has one for each row, if any."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    cells = [[f"{c:,}" if isinstance(c, int) else one_line(str(c)) for c in row] for row in rows]
    # A narrow terminal has no room for a column with nothing in it.
    used = [any(column) for column in zip(*cells, strict=True)] if cells else [True] * len(columns)
    for column in compress(columns, used):
        table.add_column(
            one_line(column.removeprefix(">")),
            justify="right" if column.startswith(">") else "left",
            overflow="fold",
            no_wrap=column == "Id",
        )
    for number, row in enumerate(cells):
        table.add_row(*compress(row, used), style=styles[number] if styles else None)
    console().print(table)


@contextmanager
def progress(label: str, *, measured: bool = True) -> Iterator[Callable[[float], None]]:
    """A bar on a terminal's stderr. Call what it yields with the fraction that is done."""
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(
        console=console(stderr=True),
        transient=True,
        disable=not sys.stderr.isatty(),
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(escape(one_line(label)), total=1 if measured else None)
        yield lambda fraction: bar.update(task, completed=fraction)
