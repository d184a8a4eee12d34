import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from moorline.embed.embedder import FunctionEmbedder
from moorline.embed.minilm import LocalEmbedder
from moorline.errors import ModelError


def test_a_function_gives_unit_vectors():
    embedder = FunctionEmbedder(lambda texts: [[3, 4], [0, 0]], "toy")
    assert np.allclose(embedder.embed(["a", "b"]), [[0.6, 0.8], [0, 0]])


@pytest.mark.parametrize(
    ("fn", "cause"),
    [
        (lambda texts: [[1, 0]], "one vector for each text"),
        (lambda texts: [[1, 0], [float("nan"), 0]], "NaN"),
        (lambda texts: 1 / 0, "division by zero"),
    ],
)
def test_a_faulty_function_is_named_with_its_fault(fn, cause):
    with pytest.raises(ModelError, match=f"'toy'.*{cause}"):
        FunctionEmbedder(fn, "toy").embed(["a", "b"])


def test_the_local_model_matches_meaning_across_languages():
    texts = ["I am allergic to peanuts.", "我对花生过敏。", "The train leaves at noon."]
    english, chinese, other = LocalEmbedder().embed(texts)
    assert english @ chinese > 0.6
    assert english @ other < 0.2


def test_a_vector_does_not_depend_on_its_batch_or_thread():
    embedder = LocalEmbedder()
    texts = ["long " * 5000, "", "lone \ud83d", "你好", *("word " * n for n in range(1, 60, 7))]
    with ThreadPoolExecutor(3) as pool:
        alone = np.concatenate(list(pool.map(lambda text: embedder.embed([text]), texts)))
    assert (embedder.embed(texts) * alone).sum(axis=1).min() > 0.99


def test_a_folder_without_the_model_says_what_is_missing(tmp_path):
    program = (
        "from moorline.embed.minilm import LocalEmbedder\n"
        "embedder = LocalEmbedder('.')\n"
        "print(embedder.wait(), embedder.status)"
    )
    said = subprocess.check_output(
        [sys.executable, "-c", program],
        cwd=tmp_path,
        env={**os.environ, "XDG_CACHE_HOME": str(tmp_path / "cache")},
        text=True,
    )
    assert said.startswith("False No embedding model, so recall uses words alone")
    assert "config.json" in said
