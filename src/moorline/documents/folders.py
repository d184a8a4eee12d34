"""Which files of a folder are worth reading."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from moorline.errors import InvalidInputError

_DEPENDENCIES = {"node_modules", "bower_components", "site-packages", "__pycache__", "__MACOSX"}
_SIGNS_OF_A_CACHE = {"pyvenv.cfg", "CACHEDIR.TAG", "conda-meta"}
# A wiki may well have a folder called "build", so these go only beside a project's manifest.
_PRODUCTS = {"build", "dist", "out", "target", "vendor", "coverage"}
_MANIFESTS = {"package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml"}
_MANIFESTS |= {"build.gradle", "CMakeLists.txt", "composer.json", "Gemfile"}
_ENDINGS = (
    ".png .jpg .jpeg .gif .webp .svg .ico .bmp .heic .mp3 .wav .m4a .mp4 .mov .webm .ttf .otf "
    ".woff .woff2 .pyc .class .jar .o .a .so .dll .dylib .exe .wasm .bin .dat .db .db-wal .db-shm "
    ".sqlite .lock -lock.json -lock.yaml .min.js .min.css .map ~ "
    ".pem .key .p12 .pfx .env id_rsa id_ed25519 id_ecdsa"
)
_NOT_MATERIAL = tuple(_ENDINGS.split())


def files_in(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A file itself, or a folder's files in a fixed order.

    Left out of a folder: hidden files, dependencies, build products, media, private keys, and
    links that lead out of it.
    """
    root = Path(path).expanduser()
    if not root.exists():
        raise InvalidInputError(f"{root}: there is no such file or folder")
    if not root.is_dir():
        yield root
        return
    inside = root.resolve()
    unreadable: list[OSError] = []
    for folder, folders, names in os.walk(root, onerror=unreadable.append):
        if Path(folder) != root and _SIGNS_OF_A_CACHE.intersection(names + folders):
            folders.clear()
            continue
        unwanted = _DEPENDENCIES | _PRODUCTS if _MANIFESTS.intersection(names) else _DEPENDENCIES
        folders[:] = sorted(name for name in folders if name not in unwanted and name[0] != ".")
        for name in sorted(names):
            file = Path(folder, name)
            if is_material([name]) and file.is_file() and file.resolve().is_relative_to(inside):
                yield file
    # Reading one of these fails and names the cause, where leaving it out would say nothing.
    yield from (Path(error.filename) for error in unreadable)


def is_material(parts: Sequence[str]) -> bool:
    """Whether a file is worth reading, going by the names of its folders and its own."""
    unwanted = any(part.startswith((".", "~$")) or part in _DEPENDENCIES for part in parts)
    return not (unwanted or parts[-1].lower().endswith(_NOT_MATERIAL))
