"""HTML as Markdown, without the parts of a page that are not its content."""

import re
import textwrap
import warnings

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from markdownify import MarkdownConverter

from moorline.errors import LimitError
from moorline.phrases.problems import Problem

HTML_TAGS = 300_000

_NOT_CONTENT = {"head", "script", "style", "template", "noscript", "svg", "nav", "iframe", "button"}


class _Converter(MarkdownConverter):
    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """The inherited one counts all earlier items for each, which is slow in a long list."""
        bullet = f"{el['value']}. " if el.has_attr("value") else "- "
        indented = textwrap.indent(text.strip(), " " * len(bullet)).lstrip()
        return indented and f"{bullet}{indented}\n"


def markdown_from(html: str) -> str:
    if html.count("<") - html.count("</") > HTML_TAGS:
        raise LimitError(Problem.HTML_TOO_LARGE(limit=HTML_TAGS))
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        page = BeautifulSoup(html, "lxml")
    for tag in page.find_all(_is_furniture):
        tag.clear()
    for image in page.find_all("img"):
        image.attrs.pop("src", None)
    for link in page.find_all("a", href=re.compile("^(?!https?:|mailto:)")):
        del link["href"]  # It leads nowhere outside its own site.
    for ordered in page.find_all("ol"):
        start = str(ordered.get("start", ""))[:9]
        items = ordered.find_all("li", recursive=False)
        for number, item in enumerate(items, int(start) if start.isdecimal() else 1):
            item["value"] = str(number)
    converter = _Converter(
        heading_style="atx",
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
    )
    return str(converter.convert_soup(page)).replace("![]()", "").strip()


def _is_furniture(tag: Tag) -> bool:
    return (
        tag.name in _NOT_CONTENT
        or tag.get("role") == "navigation"
        or "headerlink" in tag.get_attribute_list("class")
    )
