"""An embedder that keeps its vectors in a file, so that a second run need not make them again."""

import hashlib
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np

from moorline.embed.embedder import Embedder, FunctionEmbedder, Vectors

USUAL_FILE = Path(tempfile.gettempdir(), "moorline-vectors.db")


def cached(model: Embedder, path: Path = USUAL_FILE) -> Embedder:
    def embed(texts: list[str]) -> list[Vectors]:
        keys = [hashlib.md5(text.encode()).digest() for text in texts]
        with closing(sqlite3.connect(path, timeout=60)) as db, db:
            db.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            rows = (db.execute("SELECT * FROM vectors WHERE key = ?", [key]) for key in set(keys))
            known = dict(row for found in rows for row in found)
            missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
            new = dict(zip(missing, map(bytes, model.embed(list(missing.values()))), strict=True))
            db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", new.items())
        known |= new
        return [np.frombuffer(known[key], np.float32) for key in keys]

    return FunctionEmbedder(embed, model.name)
