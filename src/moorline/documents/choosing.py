"""Which files are worth reading. Folders, archives and uploads all go by these rules."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import Literal, TypeAlias

from moorline.documents.secrets import holds_private_key, is_secret_name
from moorline.errors import LimitError
from moorline.phrases.problems import Problem

Reason: TypeAlias = Literal[
    "secret", "account", "export", "hidden", "dependencies", "generated", "media", "link"
]
REASONS: dict[Reason, str] = {
    "secret": "may hold keys or passwords",
    "account": "an export's account details",
    "export": "the rest of a chat export",
    "hidden": "hidden",
    "dependencies": "dependencies and caches",
    "generated": "build products and lock files",
    "media": "media and other binary files",
    "link": "links to a folder, or to a file elsewhere",
}
CONVERSATIONS = re.compile(r"conversations(-\d+)?\.json", re.IGNORECASE)

_DEEPEST, _MOST_FOLDERS = 100, 200_000
_DEPENDENCIES = {"node_modules", "bower_components", "site-packages", "__pycache__", "__MACOSX"}
_SIGNS_OF_A_CACHE = {"pyvenv.cfg", "CACHEDIR.TAG", "conda-meta"}
# A wiki may well have a folder called "build", so these go only beside a project's manifest.
_PRODUCTS = {"build", "dist", "out", "target", "vendor", "coverage"}
_MANIFESTS = {"package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml"}
_MANIFESTS |= {"build.gradle", "CMakeLists.txt", "composer.json", "Gemfile"}
_MEDIA = (
    ".png .jpg .jpeg .gif .webp .svg .ico .bmp .heic .mp3 .wav .m4a .mp4 .mov .webm .ttf .otf "
    ".woff .woff2 .pyc .class .jar .o .a .so .dll .dylib .exe .wasm .bin .dat .db .db-wal .db-shm "
    ".sqlite"
)
_MEDIA_ENDINGS = tuple(_MEDIA.split())
_GENERATED_ENDINGS = (".lock", "-lock.json", "-lock.yaml", ".min.js", ".min.css", ".map")
# What else ChatGPT and Claude put in an export: the account's details, and the chats once more.
_COMPANIONS = re.compile(
    r"chat\.html|(users?|user_settings|projects|memories|message_feedback|model_comparisons|sora"
    r"|shared_conversations|group_chats|shopping|export_manifest|library_files"
    r"|conversation_asset_file_names)\.json",
    re.IGNORECASE,
)
_ACCOUNT_FIELDS = {"user.json": '"email"', "users.json": '"email_address"'}


@dataclass(frozen=True, slots=True)
class Excluded:
    """A file or a folder that was left out on purpose. A folder's path ends with a slash."""

    path: str
    reason: Reason


class ExcludedError(Exception):
    """A file proved, once it was read, to be one that is left out."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(REASONS[reason])
        self.reason = reason


@dataclass(slots=True)
class Listing:
    """The names in one folder."""

    files: set[str] = field(default_factory=set)
    folders: set[str] = field(default_factory=set)

    @property
    def is_cache(self) -> bool:
        """Such as a virtual environment, whatever it is called."""
        return not _SIGNS_OF_A_CACHE.isdisjoint(self.files | self.folders)

    @property
    def is_export(self) -> bool:
        return any(map(CONVERSATIONS.fullmatch, self.files))

    @property
    def is_project(self) -> bool:
        return not _MANIFESTS.isdisjoint(self.files)

    def unwanted(self) -> dict[str, Reason]:
        is_export, is_project = self.is_export, self.is_project
        reasons = {name: _against_file(name, is_export) for name in self.files}
        reasons |= {name: _against_folder(name, is_project) for name in self.folders}
        return {name: reason for name, reason in reasons.items() if reason}

    def unwanted_if_named(self, allow_secrets: bool) -> dict[str, Reason]:
        """What is asked for by name is taken, unless it would leak.

        A shell's `*` and "select all" name everything, so a name is no proof of intent. Folders
        that are named along with a manifest are judged as they would be in its project.
        """

        def stays_out(name: str, reason: Reason) -> bool:
            if name in self.folders:
                return self.is_project
            return reason in ("secret", "account") and not allow_secrets

        return {name: why for name, why in self.unwanted().items() if stays_out(name, why)}


@dataclass(slots=True)
class Choice:
    wanted: list[str] = field(default_factory=list)
    excluded: list[Excluded] = field(default_factory=list)
    """A folder stands for all that is in it."""


def steps_of(path: str) -> tuple[str, ...]:
    # Windows writes backslashes, in archives too.
    return tuple(step for step in re.split(r"[/\\]", path) if step not in ("", ".", ".."))


def choose(paths: Collection[str], *, named: bool = False, allow_secrets: bool = False) -> Choice:
    """Among the paths within one folder; with `named`, among what someone has asked for by name.

    A folder's path ends with a slash. What it holds can be asked about later, level by level.
    """
    listings = _listings(paths)
    unwanted = {folder: listing.unwanted() for folder, listing in listings.items()}
    caches = {folder for folder, listing in listings.items() if folder and listing.is_cache}
    by_name = listings[()].unwanted_if_named(allow_secrets) if named else {}

    def exclusion(path: str) -> Excluded | None:
        steps = steps_of(path)
        for depth, name in enumerate(steps, 1):
            reasons = by_name if named and len(steps) == 1 else unwanted[steps[: depth - 1]]
            reason = reasons.get(name) or ("dependencies" if steps[:depth] in caches else None)
            if reason:
                is_folder = depth < len(steps) or _is_folder(path)
                return Excluded("/".join(steps[:depth]) + "/" * is_folder, reason)
        return None

    verdicts = {path: exclusion(path) for path in sorted(paths, key=steps_of)}
    wanted = [path for path, excluded in verdicts.items() if not excluded]
    return Choice(wanted, list(dict.fromkeys(filter(None, verdicts.values()))))


def screen(name: str, text: str) -> None:
    """Raise if a file's text shows what its name and its neighbours did not."""
    if holds_private_key(text):
        raise ExcludedError("secret")
    account_field = _ACCOUNT_FIELDS.get(PureWindowsPath(name).name.lower())
    if account_field and account_field in text:
        raise ExcludedError("account")


def _listings(paths: Iterable[str]) -> defaultdict[tuple[str, ...], Listing]:
    listings: defaultdict[tuple[str, ...], Listing] = defaultdict(Listing)
    for path in paths:
        if len(steps := steps_of(path)) > _DEEPEST:
            raise LimitError(Problem.FOLDERS_TOO_DEEP(limit=_DEEPEST))
        for depth, name in enumerate(steps, 1):
            listing = listings[steps[: depth - 1]]
            is_folder = depth < len(steps) or _is_folder(path)
            (listing.folders if is_folder else listing.files).add(name)
        if len(listings) > _MOST_FOLDERS:
            raise LimitError(Problem.TOO_MANY_FOLDERS(limit=_MOST_FOLDERS))
    return listings


def _is_folder(path: str) -> bool:
    return path.endswith(("/", "\\"))


def _against_file(name: str, in_export: bool) -> Reason | None:
    if is_secret_name(name):
        return "secret"
    if in_export and _COMPANIONS.fullmatch(name):
        return "account"
    name = name.lower()
    if name.startswith((".", "~$")) or name.endswith(("~", "desktop.ini")):
        return "hidden"
    if name.endswith(_GENERATED_ENDINGS):
        return "generated"
    return "media" if name.endswith(_MEDIA_ENDINGS) else None


def _against_folder(name: str, in_project: bool) -> Reason | None:
    if name in _DEPENDENCIES:
        return "dependencies"
    if name.startswith("."):
        return "hidden"
    return "generated" if in_project and name in _PRODUCTS else None
