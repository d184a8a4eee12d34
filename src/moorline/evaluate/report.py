"""Results as sections of tables and charts, which a terminal and an HTML page both show."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.resources import files

from moorline.text.tokens import well_formed


@dataclass(frozen=True, slots=True)
class Table:
    caption: str
    columns: Sequence[str]
    """A heading that starts with ">" is for figures."""
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    remark: str
    tables: list[Table]
    charts: list[str] = field(default_factory=list)
    """SVG, for the page alone."""
    details: list[Table] = field(default_factory=list)
    """Single trials, which the page folds away."""


def html_report(title: str, remarks: Sequence[str], sections: Sequence[Section]) -> str:
    """One file, with no script and nothing to fetch."""
    from jinja2 import Environment

    source = (files("moorline.evaluate") / "report.html").read_text(encoding="utf-8")
    template = Environment(autoescape=True, trim_blocks=True).from_string(source)
    return well_formed(template.render(title=title, remarks=remarks, sections=sections))
