"""Which files of a folder are worth reading."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath

from moorline.errors import InvalidInputError, LimitError

_DEEPEST = 100
_DEPENDENCIES = {"node_modules", "bower_components", "site-packages", "__pycache__", "__MACOSX"}
_SIGNS_OF_A_CACHE = {"pyvenv.cfg", "CACHEDIR.TAG", "conda-meta"}
# A wiki may well have a folder called "build", so these go only beside a project's manifest.
_PRODUCTS = {"build", "dist", "out", "target", "vendor", "coverage"}
_MANIFESTS = {"package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml"}
_MANIFESTS |= {"build.gradle", "CMakeLists.txt", "composer.json", "Gemfile"}
_ENDINGS = (
    ".png .jpg .jpeg .gif .webp .svg .ico .bmp .heic .mp3 .wav .m4a .mp4 .mov .webm .ttf .otf "
    ".woff .woff2 .pyc .class .jar .o .a .so .dll .dylib .exe .wasm .bin .dat .db .db-wal .db-shm "
    ".sqlite .lock -lock.json -lock.yaml .min.js .min.css .map ~ desktop.ini "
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
        beside = set(names)
        folders[:] = sorted(name for name in folders if _is_entered(name, beside))
        for name in sorted(names):
            file = Path(folder, name)
            if _is_material(name) and file.is_file() and file.resolve().is_relative_to(inside):
                yield file
    # Reading one of these fails and names the cause, where leaving it out would say nothing.
    yield from (Path(error.filename) for error in unreadable)


def material_among(paths: Collection[PurePosixPath]) -> list[PurePosixPath]:
    """The same choice among the files of an archive."""
    held: defaultdict[PurePosixPath, set[str]] = defaultdict(set)
    for path in paths:
        if len(path.parts) > _DEEPEST:
            raise LimitError(f"an archive's folders may be nested at most {_DEEPEST} deep")
        held[path.parent].add(path.name)

    def is_reached(folder: PurePosixPath) -> bool:
        return all(
            _is_entered(step.name, held[step.parent]) and _SIGNS_OF_A_CACHE.isdisjoint(held[step])
            for step in (folder, *folder.parents)
            if step.name
        )

    reached = set(filter(is_reached, list(held)))
    return sorted(path for path in paths if path.parent in reached and _is_material(path.name))


def _is_entered(folder: str, beside: set[str]) -> bool:
    is_product = folder in _PRODUCTS and not _MANIFESTS.isdisjoint(beside)
    return not (is_product or folder in _DEPENDENCIES or folder.startswith("."))


def _is_material(name: str) -> bool:
    return not (name.startswith((".", "~$")) or name.lower().endswith(_NOT_MATERIAL))
