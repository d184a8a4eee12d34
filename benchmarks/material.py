"""Times a 200 MB ChatGPT export and a 100-page PDF, from the file to the first answerable question.

    python -m benchmarks.material [--megabytes 200] [--chinese 0.25] [--pages 100]

The export is made up. Its nodes carry the fields of a real one, and its text is words drawn at
random from Python's manual and from the Chinese test chats, so that no sentence repeats.
"""

import argparse
import json
import random
import re
import resource
import tempfile
import textwrap
import time
import uuid
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from pydoc_data.topics import topics

import rjieba

from moorline import Engine
from moorline.formats import import_files
from tests.documents.samples import pdf

CHINESE_CHATS = Path(__file__).parents[1] / "tests/drift/chats/zh.txt"
ENGLISH = " ".join(topics.values()).split()
CHINESE = rjieba.cut("".join(re.findall("[\u4e00-\u9fff，。？]", CHINESE_CHATS.read_text("utf-8"))))
NEEDLE = "The lighthouse keeper's parrot is called Quillon."
QUESTION = "What is the lighthouse keeper's parrot called?"


def prose(chance, words, chinese=False):
    vocabulary, space = (CHINESE, "") if chinese else (ENGLISH, " ")
    sizes = [min(60, words - start) for start in range(0, words, 60)]
    return "\n\n".join(space.join(chance.choices(vocabulary, k=size)) for size in sizes)


def conversation(chance, number, chinese):
    mapping, parent, at = {}, None, 1.7e9 + number * 3600
    for turn in range(2 * chance.randint(1, 15)):
        key, role = str(uuid.UUID(int=chance.getrandbits(128))), ("user", "assistant")[turn % 2]
        text = prose(chance, chance.randint(*((40, 500) if turn % 2 else (5, 60))), chinese)
        message = {
            "id": key,
            "author": {"role": role, "name": None, "metadata": {}},
            "create_time": at + 30 * turn,
            "update_time": None,
            "content": {"content_type": "text", "parts": [text if number or turn else NEEDLE]},
            "status": "finished_successfully",
            "end_turn": role == "assistant",
            "weight": 1.0,
            "metadata": {
                "finish_details": {"type": "stop", "stop_tokens": [200002]},
                "citations": [],
                "model_slug": "gpt-4o",
                "parent_id": parent,
                "request_id": key[:20],
            },
            "recipient": "all",
            "channel": None,
        }
        mapping[key] = {"id": key, "message": message, "parent": parent, "children": []}
        if parent:
            mapping[parent]["children"].append(key)
        parent = key
    return {
        "id": str(number),
        "title": f"Chat {number}",
        "mapping": mapping,
        "current_node": parent,
    }


def write_export(path, megabytes, chinese_share):
    chance, number = random.Random(0), 0
    with path.open("wb") as file:
        while file.tell() < megabytes * 10**6:
            record = conversation(chance, number, chance.random() < chinese_share)
            file.write((b"," if number else b"[") + json.dumps(record, ensure_ascii=False).encode())
            number += 1
        file.write(b"]")


def timed(label, work):
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(
        f"{label}: {wall:.1f} s, {cpu:.1f} s of CPU, peak memory so far {peak:.0f} MB", flush=True
    )
    return result


def ask(session):
    prompt = json.dumps(session.context(QUESTION, budget=2000).messages)
    assert "Quillon" in prompt, "the planted sentence was not recalled"


def measure_pdf(folder, pages):
    chance = random.Random(1)
    texts = [re.sub(r"[^A-Za-z ,.]", " ", prose(chance, 600)) for _ in range(pages)]
    texts[pages // 2] += f" {NEEDLE}"
    file = folder / "manual.pdf"
    file.write_bytes(pdf([textwrap.fill(text, 110) for text in texts]))
    with Engine(folder / "pdf.db") as engine:
        chat = engine.session("reader")
        timed(
            f"{pages}-page PDF, added and asked about",
            lambda: (import_files(engine, file, into=chat), ask(chat)),
        )


def measure_export(folder, megabytes, chinese_share):
    file = folder / "conversations.json"
    write_export(file, megabytes, chinese_share)
    with Engine(folder / "chats.db") as engine:
        print(timed(f"{megabytes} MB export", lambda: import_files(engine, file, project="all")))
        timed("First question across it", lambda: ask(engine.session("new", project="all")))
        timed("The same export again", lambda: import_files(engine, file, project="all"))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--megabytes", type=int, default=200)
    parser.add_argument("--chinese", type=float, default=0.25, help="the share of conversations")
    parser.add_argument("--pages", type=int, default=100)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        # A process for each, so that neither is charged with the other's memory.
        for measure, *sizes in (
            (measure_pdf, options.pages),
            (measure_export, options.megabytes, options.chinese),
        ):
            with ProcessPoolExecutor(1) as process:
                process.submit(measure, Path(folder), *sizes).result()


if __name__ == "__main__":
    main()
