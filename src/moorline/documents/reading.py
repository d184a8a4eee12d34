"""Chooses a file's reader, and names the file in whatever goes wrong."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath

from moorline import limits
from moorline.documents.archives import ZIP_SIGNATURES
from moorline.documents.document import Document, headings
from moorline.errors import InvalidInputError, LimitError
from moorline.phrases.problems import Problem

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


def read_document(name: str, data: bytes) -> Document:
    """Read a file's bytes. `name` tells the kinds of text apart, and leads any error."""
    with naming(name):
        if len(data) > DOCUMENT_BYTES:
            raise LimitError(Problem.FILE_TOO_LARGE(megabytes=DOCUMENT_BYTES // 10**6))
        if not data:
            raise InvalidInputError(Problem.FILE_EMPTY())
        file = PurePath(name.lower())
        document = _read(file.suffix or file.name, data)
        if not document.text.strip():
            raise InvalidInputError(Problem.FILE_HAS_NO_TEXT())
        if len(document.text) > limits.TEXT_CHARACTERS:
            raise LimitError(
                Problem.FILE_TOO_LONG(characters=len(document.text), limit=limits.TEXT_CHARACTERS)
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
        with reading_file():
            yield
    except InvalidInputError as error:
        raise type(error)(error.phrase.at(name)) from None


@contextmanager
def reading_file() -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise InvalidInputError(Problem.FILE_NOT_UTF8()) from None
    except RecursionError:
        raise LimitError(Problem.FILE_TOO_DEEP()) from None
    except OSError as error:
        raise InvalidInputError(Problem.FILE_UNREADABLE(cause=error.strerror or error)) from None


def _read(suffix: str, data: bytes) -> Document:
    if data.startswith(b"%PDF-") or suffix == ".pdf":
        from moorline.documents.pdf import read_pdf

        return read_pdf(data)
    if data.startswith(_OFFICE_SIGNATURE):
        raise InvalidInputError(Problem.OFFICE_FILE_UNREADABLE())
    if suffix == ".docx" or (data.startswith(ZIP_SIGNATURES) and b"word/document.xml" in data):
        from moorline.documents.word import read_docx

        return read_docx(data)
    utf16 = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    if (b"\0" in data and not utf16) or suffix == ".rtf":
        raise InvalidInputError(Problem.FILE_KIND_UNKNOWN())
    text = data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    if suffix in _LANGUAGES:
        return Document(text, "code", _LANGUAGES[suffix])
    if suffix in (".html", ".htm", ".xhtml"):
        from moorline.documents.html import markdown_from

        text = markdown_from(text)
    return Document(text, marks=headings(text))
