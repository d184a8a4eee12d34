import io
import zipfile

import docx
import pytest
from docx.oxml.ns import nsdecls
from docx.oxml.parser import parse_xml

from moorline.documents import Selection, headings, read_document
from moorline.documents.reading import file_bytes
from moorline.errors import InvalidInputError, LimitError
from tests.documents.samples import PICTURE, pdf

GUIDE = """---
title: Guide
---
# Lease

## 租金 ##
Rent is due monthly.

```sh
# not a heading
```

- a list
---

Deposit
-------
# C#
"""


def located(document):
    """Each mark with the first line that it covers."""
    return [(document.text[at:].split("\n")[0], path, page) for at, path, page in document.marks]


def saved(word):
    stream = io.BytesIO()
    word.save(stream)
    return stream.getvalue()


def zipped(name, content):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return stream.getvalue()


def test_markdown_headings_nest():
    assert located(read_document("guide.md", GUIDE.encode())) == [
        ("# Lease", "Lease", None),
        ("## 租金 ##", "Lease > 租金", None),
        ("Deposit", "Lease > Deposit", None),
        ("# C#", "C#", None),
    ]


def test_a_file_saved_on_windows_reads_like_a_clean_one():
    windows = GUIDE.replace("\n", "\r\n")
    assert read_document("GUIDE.MD", windows.encode("utf-8-sig")) == read_document(
        "guide.md", GUIDE.encode()
    )
    assert [mark[1] for mark in headings(windows)] == [mark[1] for mark in headings(GUIDE)]


@pytest.mark.parametrize(("name", "language"), [("a/b.py", "python"), ("Makefile", "makefile")])
def test_code_keeps_its_language_and_has_no_headings(name, language):
    document = read_document(name, b"# comment\nx = 1\n")
    assert (document.kind, document.language, document.marks) == ("code", language, [])


def test_html_loses_its_furniture():
    page = """<html><head><title>Site</title><style>p {}</style></head><body>
        <nav>Home</nav><h1>Refunds<a class="headerlink" href="#r">¶</a></h1><script>x()</script>
        <p>Within <a href="/days">30&nbsp;days</a>, max_total.<img src="data:image/png;base64,AA">
        <table><tr><td>Plan<td>Fee<tr><td>Basic<td>5</table>"""
    document = read_document("refunds.html", page.encode())
    assert document.text == (
        "# Refunds\n\nWithin 30\xa0days, max_total.\n\n| Plan | Fee |\n| --- | --- |\n| Basic | 5 |"
    )
    assert located(document) == [("# Refunds", "Refunds", None)]


def test_html_lists_keep_their_numbers_and_nesting():
    page = b'<ol start="9"><li>Rent<ul><li>monthly</li></ul></li><li>Deposit</li></ol>'
    assert read_document("a.html", page).text == "9. Rent\n   - monthly\n10. Deposit"


def test_pdf_passages_keep_page_and_bookmark():
    data = pdf(["Preface\n1 Rent\nDue monthly.", "", "Late fees apply.", PICTURE], [("Rent", 1)])
    document = read_document("lease.pdf", data)
    assert located(document) == [
        ("Preface", "", 1),
        ("1 Rent", "Rent", 1),
        ("Late fees apply.", "Rent", 3),
    ]
    assert document.warnings == ("pages that are only pictures were not read: 4",)


def test_docx_reads_as_word_shows_it():
    word = docx.Document()
    word.add_heading("合同", 1)
    word.add_heading("Payment", 2)
    word.add_paragraph("Pay on time.", "List Number")
    clause = word.add_paragraph("The fee is ", "List Number")
    for change in (
        "<w:del {}><w:r><w:delText>5</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>7</w:t></w:r></w:ins>",
    ):
        clause._p.append(parse_xml(change.format(nsdecls("w"))))
    word.add_paragraph("In euros", "List Bullet")
    table = word.add_table(2, 2)
    for cell, text in zip(table._cells, ("Plan", "Fee", "A|B", "5"), strict=True):
        cell.text = text
    document = read_document("contract.docx", saved(word))
    assert document.text.split("\n\n") == [
        "# 合同",
        "## Payment",
        "1. Pay on time.",
        "2. The fee is 7",
        "- In euros",
        "| Plan | Fee |\n| --- | --- |\n| A\\|B | 5 |",
    ]
    assert document.marks[1][1] == "合同 > Payment"


def test_docx_clauses_get_their_numbers():
    word = docx.Document()
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:numFmt w:val="{style}"/><w:lvlText w:val="{label}"/></w:lvl>'
        for depth, (style, label) in enumerate(
            [("chineseCounting", "第%1条"), ("lowerLetter", "(%2)"), ("upperRoman", "%2.%3")]
        )
    )
    word.part.numbering_part.element.extend(
        parse_xml(xml.format(nsdecls("w")))
        for xml in (
            f'<w:abstractNum {{}} w:abstractNumId="70">{levels}</w:abstractNum>',
            '<w:num {} w:numId="70"><w:abstractNumId w:val="70"/></w:num>',
        )
    )
    for depth in (0, 1, 1, 2, 2, 0, 1):
        numbering = word.add_paragraph("x")._p.get_or_add_pPr().get_or_add_numPr()
        numbering.get_or_add_ilvl().val, numbering.get_or_add_numId().val = depth, 70
    labels = read_document("a.docx", saved(word)).text.split()[::2]
    assert labels == ["第一条", "(a)", "(b)", "b.I", "b.II", "第二条", "(a)"]


UNREADABLE = {
    "scan.pdf": (pdf([PICTURE, PICTURE]), "scanned"),
    "locked.pdf": (pdf(["Secret"], encrypted=True), "encrypted"),
    "half.pdf": (pdf(["One", "Two"])[:400], "truncated"),
    "page.pdf": (b"<html>Sign in</html>", "not a PDF"),
    "half.docx": (saved(docx.Document())[:5000], "truncated"),
    "other.docx": (zipped("a.txt", "a"), "not a Word document"),
    "locked.docx": (b"\xd0\xcf\x11\xe0\0\0", "encrypted"),
    "gbk.txt": ("你好".encode("gbk"), "not UTF-8"),
    "wide.txt": ("hello".encode("utf-16"), "not UTF-8"),
    "sheet.xlsx": (zipped("a.xml", "a"), "not a kind of file"),
    "blank.md": (b" \n", "no text"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file_is_named_with_its_cause(name):
    data, cause = UNREADABLE[name]
    with pytest.raises(InvalidInputError, match=f"^{name}: .*{cause}"):
        read_document(name, data)


def test_limits_are_named():
    with pytest.raises(LimitError, match=r"big\.docx: it unpacks to more than"):
        read_document("big.docx", zipped("word/document.xml", " " * 21_000_000))
    with pytest.raises(LimitError, match="nested too deeply"):
        read_document("deep.html", b"<div>" * 2000 + b"x")


def test_a_folder_gives_only_its_material(tmp_path):
    wanted = ["a.md", "app/package.json", "app/src/x.ts", "build/howto.md"]
    unwanted = [".env", ".git/config", "~$a.docx", "logo.PNG", "server.pem", "app/dist/x.js"]
    unwanted += ["node_modules/x/a.md", "env/pyvenv.cfg", "env/lib/a.py", "../outside.md"]
    root = tmp_path / ".notes"
    for name in wanted + unwanted:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("x")
    (root / "link.md").symlink_to(tmp_path / "outside.md")
    assert [found.title for found in Selection([root]).files_in(root)] == wanted
    (named,) = Selection([root / "logo.PNG"]).files_in(root / "logo.PNG")
    assert file_bytes(named.path) == b"x"
    with pytest.raises(InvalidInputError, match="missing: there is no such file"):
        list(Selection([]).files_in(root / "missing"))
