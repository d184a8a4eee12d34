"""Counts the secrets that sealing misses, and what it masks in text that should hold none.

    python -m benchmarks.sealing [--show] [FOLDER ...]

A folder's source files, documents and `.jsonl.gz` chats are read. `--show` lists each find in them,
and each miss in the tuning set. The held-out set's misses are never listed, to keep it held out.

In `secrets/`, each line is a message with its secret between « and ». ⏎ is a line break, and § is
32 random letters and digits. A secret is missed if any letter or digit of it is left in clear.
"""

import argparse
import gzip
import json
import random
import string
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.tables import print_table
from moorline.text.redaction import find_sensitive

SECRETS = Path(__file__).with_name("secrets")
SUFFIXES = {".py", ".js", ".ts", ".md", ".rst", ".yml", ".yaml", ".toml", ".cfg", ".ini", ".sh"}
LARGEST_FILE = 200_000
DRAWS = 20_000
FORMS = (
    "DB_PASSWORD={}",
    "password: {}",
    'password = "{}"',
    "My password for the router is {} and it fails.",
    "我的密码是{}，对吗",
    "API_KEY={}",
    "mysql -u root -p'{}' shop",
    "postgres://app:{}@db:5432/shop",
)
ALPHABETS = {
    "Letters and digits": string.ascii_letters + string.digits,
    "With symbols": string.ascii_letters + string.digits + "!@#$%^&*()-_=+[]{};:,.<>/?",
}


def secrets(name: str) -> Iterator[tuple[str, int, int]]:
    """Each message, with where its secret starts and ends."""
    chance = random.Random(0)
    for line in (SECRETS / f"{name}.txt").read_text("utf-8").splitlines()[1:]:
        key = "".join(chance.choices(string.ascii_letters + string.digits, k=32))
        line = line.replace("⏎", "\n").replace("§", key)
        yield line.replace("«", "").replace("»", ""), line.index("«"), line.index("»") - 1


def is_missed(text: str, start: int, end: int) -> bool:
    covered = {place for span in find_sensitive(text) for place in range(span.start, span.end)}
    return any(text[place].isalnum() and place not in covered for place in range(start, end))


def strings(data: object) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from strings(item)


def texts_in(folder: Path) -> Iterator[str]:
    for file in sorted(filter(Path.is_file, folder.rglob("*"))):
        if "site-packages" in file.relative_to(folder).parts:
            continue  # Give it as a folder of its own.
        if file.name.endswith(".jsonl.gz"):
            with gzip.open(file, "rt", encoding="utf-8") as lines:
                yield from strings([json.loads(line) for line in lines])
        elif file.suffix in SUFFIXES and file.stat().st_size <= LARGEST_FILE:
            yield file.read_text("utf-8", errors="replace")


def finds_in(folder: Path, show: bool) -> list[str]:
    texts = list(dict.fromkeys(texts_in(folder)))
    began = time.process_time()
    finds = [(text, span) for text in texts for span in find_sensitive(text)]
    seconds, millions = time.process_time() - began, sum(map(len, texts)) / 1e6
    for text, (start, end, kind) in finds if show else []:
        marked = f"{text[max(start - 50, 0) : start]}«{text[start:end][:70]}»{text[end : end + 20]}"
        print(kind, repr(marked))
    counts = [
        sum(span.kind == kind for _, span in finds) for kind in ("key", "phone", "card", "id")
    ]
    return [f"{millions:.1f}", *map(str, counts), f"{millions / seconds:.1f}"]


def share_missed(form: str, alphabet: str, draws: int = 2000) -> float:
    """Of passwords such as a password manager makes, 8 to 20 characters long."""
    chance, start = random.Random(0), form.index("{}")
    drawn = ("".join(chance.choices(alphabet, k=chance.randint(8, 20))) for _ in range(draws))
    missed = sum(is_missed(form.format(word), start, start + len(word)) for word in drawn)
    return missed / draws


def share_masked(template: str, digits: int) -> str:
    chance = random.Random(0)
    numbers = (chance.randrange(10 ** (digits - 1), 10**digits) for _ in range(DRAWS))
    return f"{sum(bool(find_sensitive(template.format(n))) for n in numbers) / DRAWS:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()

    rows = {}
    for name in "tuning", "held-out":
        cases = list(secrets(name))
        missed = [text for text, start, end in cases if is_missed(text, start, end)]
        rows[name] = [str(len(cases)), str(len(missed))]
        if arguments.show and name == "tuning":
            print(*map(repr, missed), sep="\n")
    print_table(["Secrets", "Written", "Missed"], rows)

    rows = {form: [f"{share_missed(form, a):.1%}" for a in ALPHABETS.values()] for form in FORMS}
    print_table(["Random passwords missed", *ALPHABETS], rows)

    sizes, templates = (14, 16, 19), ("{}", "Where is order {}?", "订单号：{}")
    rows = {template: [share_masked(template, size) for size in sizes] for template in templates}
    print_table(["Random numbers masked", *(f"{size} digits" for size in sizes)], rows)

    rows = {folder.name: finds_in(folder, arguments.show) for folder in arguments.folders}
    header = ["Finds", "Million characters", "key", "phone", "card", "id", "Million a CPU second"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
