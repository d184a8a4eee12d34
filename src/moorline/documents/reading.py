"""Chooses a file's reader, and names the file in whatever goes wrong."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath

from moorline import limits
from moorline.documents.archives import ZIP_SIGNATURES
from moorline.documents.document import Document, headings
from moorline.errors import InvalidInputError, LimitError

DOCUMENT_BYTES = 200_000_000

_LANGUAGES = {
    suffix: language
    for language, suffixes in {
        "bash": ".sh .bash .zsh",
        "c": ".c .h",
        "cpp": ".cc .cpp .cxx .hh .hpp",
        "csharp": ".cs",
        "dockerfile": "dockerfile",
        "elixir": ".ex .exs",
        "haskell": ".hs",
        "hcl": ".tf .hcl",
        "ini": ".ini .cfg .conf .properties",
        "javascript": ".js .mjs .cjs",
        "julia": ".jl",
        "kotlin": ".kt .kts",
        "makefile": "makefile .mk",
        "perl": ".pl .pm",
        "powershell": ".ps1",
        "python": ".py .pyi",
        "ruby": ".rb",
        "rust": ".rs",
        "typescript": ".ts",
        "yaml": ".yaml .yml",
    }.items()
    for suffix in suffixes.split()
}
_NAMED_BY_SUFFIX = (
    ".css .dart .go .graphql .java .json .jsonl .jsx .lua .php .proto .r .scala .scss .sql "
    ".svelte .swift .toml .tsx .vue .xml .zig"
)
_LANGUAGES |= {suffix: suffix[1:] for suffix in _NAMED_BY_SUFFIX.split()}
_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_READABLE = "Markdown, text, source code, HTML, PDF or DOCX"


def read_document(name: str, data: bytes) -> Document:
    """Read a file's bytes. `name` tells the kinds of text apart, and leads any error."""
    with naming(name):
        if len(data) > DOCUMENT_BYTES:
            raise LimitError(f"a document may be at most {DOCUMENT_BYTES // 10**6} MB")
        if not data:
            raise InvalidInputError("it is empty")
        file = PurePath(name.lower())
        document = _read(file.suffix or file.name, data)
        if not document.text.strip():
            raise InvalidInputError("it holds no text")
        if len(document.text) > limits.TEXT_CHARACTERS:
            raise LimitError(
                f"its {len(document.text):,} characters are past the limit of "
                f"{limits.TEXT_CHARACTERS:,}; split it into several files"
            )
        return document


def file_bytes(path: Path) -> bytes:
    """A file's content, or as much as `read_document` needs to refuse it as too large."""
    with naming(str(path)), path.open("rb") as file:
        return file.read(min(path.stat().st_size, DOCUMENT_BYTES) + 1)


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Turn a failure to read into an error that starts with the file's name."""
    try:
        yield
    except InvalidInputError as error:
        raise type(error)(f"{name}: {error}") from None
    except UnicodeDecodeError:
        raise InvalidInputError(f"{name}: it is not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise LimitError(f"{name}: it is nested too deeply") from None
    except OSError as error:
        raise InvalidInputError(f"{name}: {error.strerror or error}") from None


def _read(suffix: str, data: bytes) -> Document:
    if data.startswith(b"%PDF-") or suffix == ".pdf":
        from moorline.documents.pdf import read_pdf

        return read_pdf(data)
    if data.startswith(_OFFICE_SIGNATURE):
        raise InvalidInputError(
            "it is an encrypted or old-style Office file; save it as DOCX with no password"
        )
    if suffix == ".docx" or (data.startswith(ZIP_SIGNATURES) and b"word/document.xml" in data):
        from moorline.documents.word import read_docx

        return read_docx(data)
    utf16 = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    if (b"\0" in data and not utf16) or suffix == ".rtf":
        raise InvalidInputError(f"it is not a kind of file that can be read: use {_READABLE}")
    text = data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    if suffix in _LANGUAGES:
        return Document(text, "code", _LANGUAGES[suffix])
    if suffix in (".html", ".htm", ".xhtml"):
        from moorline.documents.html import markdown_from

        text = markdown_from(text)
    return Document(text, marks=headings(text))
