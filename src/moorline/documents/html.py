"""HTML as Markdown, without the parts of a page that are not its content."""

import re
import warnings

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from markdownify import MarkdownConverter

from moorline.errors import LimitError

HTML_TAGS = 300_000

_NOT_CONTENT = {"head", "script", "style", "template", "noscript", "svg", "nav", "iframe", "button"}


def markdown_from(html: str) -> str:
    if html.count("<") - html.count("</") > HTML_TAGS:
        raise LimitError(f"a page may have at most {HTML_TAGS:,} tags; split it into several files")
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        page = BeautifulSoup(html, "lxml")
    for tag in page.find_all(_is_furniture):
        tag.clear()
    for image in page.find_all("img"):
        image.attrs.pop("src", None)
    for link in page.find_all("a", href=re.compile("^(?!https?:|mailto:)")):
        del link["href"]  # It leads nowhere outside its own site.
    converter = MarkdownConverter(
        heading_style="atx",
        bullets="-",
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
