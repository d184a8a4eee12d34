"""A PDF's text, page by page, under the headings of its bookmarks."""

import re
import threading
import unicodedata
from collections import defaultdict
from contextlib import closing

import pypdfium2
from pypdfium2 import raw

from moorline import limits
from moorline.documents.document import Document, Mark, Outline
from moorline.errors import InvalidInputError, LimitError
from moorline.phrases.problems import Problem

PDF_PAGES = 10_000

_PDFIUM = threading.Lock()  # The library may not be entered twice, even for different files.
_STAMP_CHARACTERS = 30  # A scanner may add its name or a page number to a picture.
# Fonts map ligatures and many Chinese characters to look-alikes, which no search would find.
_LOOK_ALIKES = re.compile("[\u2e80-\u2fdf\ufb00-\ufb06\uf900-\ufaff]")
# PDFium's signs for a hyphen at a line's end, and a full line of Chinese that wraps mid-sentence.
_BREAKS_IN_WORDS = re.compile(
    r"[\0\x02\ufffe]|\r\n(?<=[\u4e00-\u9fff，、]\r\n)(?<=[^\n]{25}\n)(?=[\u4e00-\u9fff])"
)


def read_pdf(data: bytes) -> Document:
    if b"%PDF-" not in data[:1024]:
        raise InvalidInputError(Problem.NOT_A_PDF())
    if b"%%EOF" not in data.rstrip(b"\0")[-4096:]:
        raise InvalidInputError(Problem.PDF_TRUNCATED())
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as pdf:
            return _read(pdf)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InvalidInputError(Problem.PDF_ENCRYPTED()) from None
        raise InvalidInputError(Problem.PDF_DAMAGED()) from None


def _read(pdf: pypdfium2.PdfDocument) -> Document:
    if len(pdf) > PDF_PAGES:
        raise LimitError(Problem.PDF_TOO_MANY_PAGES(limit=PDF_PAGES))
    bookmarks, outline = _bookmarks(pdf), Outline()
    pages: list[str] = []
    marks: dict[int, Mark] = {}
    scanned: list[int] = []
    offset = 0
    for number in range(1, len(pdf) + 1):
        text, is_picture = _page(pdf, number)
        if is_picture:
            scanned.append(number)
        marks[offset] = [offset, outline.path, number]
        within = 0
        for level, title in bookmarks[number]:
            outline.enter(level, title)
            within = _find(title, text, within)
            marks[offset + within] = [offset + within, outline.path, number]
        if text:
            pages.append(text)
            offset += len(text) + 2
        if offset > limits.TEXT_CHARACTERS:
            raise LimitError(Problem.PDF_TOO_LONG(limit=limits.TEXT_CHARACTERS))
    if not pages or len(scanned) == len(pdf):
        raise InvalidInputError(Problem.PDF_SCANNED())
    listed = ", ".join(map(str, scanned[:10])) + (", ..." if len(scanned) > 10 else "")
    return Document(
        "\n\n".join(pages),
        marks=[mark for mark in marks.values() if mark[0] < offset],
        warnings=(f"pages that are only pictures were not read: {listed}",) if scanned else (),
    )


def _page(pdf: pypdfium2.PdfDocument, number: int) -> tuple[str, bool]:
    """A page's text, and whether the page is really a picture."""
    with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as words:
        text = _BREAKS_IN_WORDS.sub("", words.get_text_range()).replace("\r\n", "\n").strip()
        pictures = page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
        is_picture = len(text) < _STAMP_CHARACTERS and next(pictures, None) is not None
    return _LOOK_ALIKES.sub(lambda odd: unicodedata.normalize("NFKC", odd[0]), text), is_picture


def _bookmarks(pdf: pypdfium2.PdfDocument) -> defaultdict[int, list[tuple[int, str]]]:
    by_page: defaultdict[int, list[tuple[int, str]]] = defaultdict(list)
    for bookmark in pdf.get_toc():
        destination = bookmark.get_dest()
        if destination and (index := destination.get_index()) is not None:
            by_page[index + 1].append((bookmark.level, bookmark.get_title()))
    return by_page


def _find(title: str, text: str, start: int) -> int:
    """Where a bookmark's heading starts on its page; failing that, `start`."""
    words = r"\s*".join(map(re.escape, title[:80].split()))
    heading = re.compile(rf"^[^\n]{{0,12}}?{words}", re.IGNORECASE | re.MULTILINE)
    found = heading.search(text, start)
    return found.start() if found else start
