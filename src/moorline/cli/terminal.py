"""All output passes through here, so that nobody's text is read as markup or as an escape code."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import compress, zip_longest
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

# Controls but for tab and newline, overrides of the text's direction, and half characters.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PIPED_WIDTH = 120
_GAP = "  "
_NARROWEST = 12
"""A column is not squeezed below this, so an id stays on one line."""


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
    # Laid out here, since Rich's own table takes half a minute over 100,000 rows.
    from rich.cells import cell_len
    from rich.segment import Segment, Segments
    from rich.text import Text

    out = console()
    body = [[f"{c:,}" if isinstance(c, int) else one_line(str(c)) for c in row] for row in rows]
    # A narrow terminal has no room for a column with nothing in it.
    used = [any(column) for column in zip(*body, strict=True)] if body else [True] * len(columns)
    headings = [one_line(column.removeprefix(">")) for column in columns]
    figures = [column.startswith(">") for column in compress(columns, used)]
    table = [list(compress(row, used)) for row in (headings, *body)]
    widths = [min(max(map(cell_len, column)), out.width) for column in zip(*table, strict=True)]
    gaps = len(_GAP) * (len(widths) - 1)
    while sum(widths) + gaps > out.width and max(widths) > _NARROWEST:
        widths[widths.index(max(widths))] -= 1

    def fitted(cell: str, width: int, is_figure: bool) -> list[str]:
        if (spare := width - cell_len(cell)) >= 0:
            return [" " * spare + cell if is_figure else cell + " " * spare]
        return [line.plain for line in Text(cell).wrap(out, width, justify="left", overflow="fold")]

    def drawn(row: list[str], style: str) -> Segment:
        lines = zip_longest(*map(fitted, row, widths, figures))
        padded = ([c or " " * w for c, w in zip(line, widths, strict=True)] for line in lines)
        text = "".join(_GAP.join(line).rstrip() + "\n" for line in padded)
        return Segment(text, out.get_style(style) if style else None)

    head, *rest = map(drawn, table, ["bold", *(styles or [""] * len(body))])
    out.print(Segments([head, Segment("─" * (sum(widths) + gaps) + "\n"), *rest]), crop=False)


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
