"""Finds the files on disk that some paths stand for."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from moorline.documents.choosing import Excluded, Listing, Reason, choose
from moorline.documents.secrets import is_secret_name
from moorline.errors import InvalidInputError
from moorline.phrases.problems import Problem


class SelectedFile(NamedTuple):
    path: Path
    title: str
    """Its path within the folder that was named."""
    screened: bool = True
    """False for a file that was named with secrets allowed."""


class Selection:
    """Paths that were named together. What they leave out gathers in `excluded`."""

    def __init__(self, paths: Iterable[str | os.PathLike[str]], allow_secrets: bool = False):
        self.excluded: list[Excluded] = []
        self._allow_secrets = allow_secrets
        named: defaultdict[Path, Listing] = defaultdict(Listing)
        for path in (Path(path).expanduser() for path in paths):
            listing = named[path.parent]
            is_folder = os.path.isdir(path)  # noqa: PTH112  `Path.is_dir` raises if it may not look.
            (listing.folders if is_folder else listing.files).add(path.name)
        self._unwanted = {
            parent / name: reason
            for parent, listing in named.items()
            for name, reason in listing.unwanted_if_named(allow_secrets).items()
        }

    def files_in(self, path: str | os.PathLike[str]) -> Iterator[SelectedFile]:
        """A file itself, or a folder's files in a fixed order."""
        root = Path(path).expanduser()
        if not root.exists():
            raise InvalidInputError(Problem.NO_SUCH_FILE().at(str(root)))
        if reason := self._unwanted.get(root):
            self._exclude(root, reason)
        elif root.is_dir():
            yield from (
                SelectedFile(file, file.relative_to(root).as_posix()) for file in self._walk(root)
            )
        elif is_secret_name(root.resolve().name) and not self._allow_secrets:
            self._exclude(root, "secret")  # A link to one.
        else:
            yield SelectedFile(root, root.name, screened=not self._allow_secrets)

    def _walk(self, root: Path) -> Iterator[Path]:
        inside = root.resolve()
        unreadable: list[OSError] = []
        for name, folders, files in os.walk(root, onerror=unreadable.append):
            folder, listing = Path(name), Listing(set(files), set(folders))
            if listing.is_cache and folder != root:
                self._exclude(folder, "dependencies")
                folders.clear()
                continue
            unwanted = listing.unwanted()
            folders[:] = sorted(listing.folders - unwanted.keys())
            for entry in sorted(listing.files | listing.folders):
                path = folder / entry
                if reason := unwanted.get(entry) or _against_link(path, inside):
                    self._exclude(path, reason)
                elif path.is_file():
                    yield path
        # Reading one of these fails and names the cause, where leaving it out would say nothing.
        yield from (Path(error.filename) for error in unreadable)

    def _exclude(self, path: Path, reason: Reason) -> None:
        self.excluded.append(Excluded(f"{path}{'/' * path.is_dir()}", reason))


def _against_link(path: Path, inside: Path) -> Reason | None:
    """A link is no way round the rules: it is judged by the file that it leads to as well."""
    if not path.is_symlink():
        return None
    if not (path.is_file() and (target := path.resolve()).is_relative_to(inside)):
        return "link"
    excluded = choose([target.relative_to(inside).as_posix()]).excluded
    return excluded[0].reason if excluded else None
