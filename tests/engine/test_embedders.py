"""Vectors of different models are never compared, and one model's are not made twice."""

import zlib
from functools import partial

import numpy as np
import pytest

from moorline.embed.embedder import FunctionEmbedder
from moorline.embed.minilm import MODEL
from tests.prompts import small_talk
from tests.upstream import Reply, Upstream

TEXT = "The locker is number 512."


def hashed(seed, texts):
    rows = (np.random.default_rng(zlib.crc32(f"{seed}{text}".encode())) for text in texts)
    return np.array([row.normal(size=32) for row in rows])


class Encoder:
    """`noise` makes it inexact from call to call, as a remote model is."""

    def __init__(self, seed, noise=0.0):
        self.seed, self.noise, self.seen, self.down = seed, noise, [], False

    def encode(self, texts):
        self.seen += texts
        if self.down:
            raise OSError("out of order")
        return hashed(self.seed, texts) + np.random.normal(0, self.noise, (len(texts), 32))


def filled(engine):
    chat = engine.session("chat")
    chat.add("assistant", TEXT)
    engine.wait()
    return chat


def vector_in(engine, seq=0):
    with engine.session("chat").replica.read() as replica:
        return replica.index().vector(seq)


def is_of(seed, vector, text=TEXT):
    [own] = hashed(seed, [text])
    return vector @ own / np.linalg.norm(own) > 0.99


@pytest.mark.parametrize(
    "make",
    [
        lambda seed: lambda texts: hashed(seed, texts),
        lambda seed: partial(hashed, seed),
        lambda seed: Encoder(seed).encode,
        lambda seed: FunctionEmbedder(partial(hashed, seed), "one name"),
    ],
    ids=["closure", "partial", "method", "object"],
)
def test_two_models_under_one_name_stay_apart(open_engine, make):
    filled(open_engine(embedder=make(1)))
    second = open_engine(embedder=make(2))
    assert vector_in(second) is None
    second.wait()
    assert is_of(2, vector_in(second))


def test_embedders_that_the_probes_cannot_tell_apart_stay_apart(open_engine):
    def counting(*words):
        return lambda texts: [[text.count(word) + 0.1 for word in words] for text in texts]

    filled(open_engine(embedder=counting("locker", "kettle")))
    assert vector_in(open_engine(embedder=counting("kettle", "locker"))) is None


def test_a_remote_model_is_known_by_its_vectors_and_not_its_address(open_engine):
    def serving(seed):
        def answer(request):
            rows = hashed(seed, request.body["input"]).tolist()
            return Reply(body={"data": [{"index": n, "embedding": r} for n, r in enumerate(rows)]})

        return Upstream(default=answer)

    with serving(1) as first, serving(1) as moved, serving(2) as other:
        filled(open_engine(embedder="openai:small", upstream=first.url))
        assert is_of(1, vector_in(open_engine(embedder="openai:small", upstream=moved.url)))
        assert vector_in(open_engine(embedder="openai:small", upstream=other.url)) is None


def test_an_inexact_model_keeps_its_vectors_under_another_name(open_engine):
    filled(open_engine(embedder=Encoder(1, noise=0.03).encode))
    again = Encoder(1, noise=0.03)
    engine = open_engine(embedder=lambda texts: again.encode(texts))
    engine.wait()
    assert is_of(1, vector_in(engine)) and TEXT not in again.seen


def test_engines_that_are_open_together_each_see_only_their_own(open_engine):
    engines = {seed: open_engine(embedder=partial(hashed, seed)) for seed in (1, 2)}
    for seq, (writer, reader) in enumerate([(1, 2), (2, 1), (1, 2)]):
        filled(engines[writer])
        assert is_of(writer, vector_in(engines[writer], seq))
        assert vector_in(engines[reader], seq) is None


def test_opening_an_engine_does_not_call_its_embedder(open_engine):
    filled(open_engine(embedder=Encoder(1).encode))
    encoder = Encoder(1)
    engine = open_engine(embedder=encoder.encode)
    chat = engine.session("chat")
    assert engine.runtime.worker.catch_up(chat.id, 10) and chat.nodes()
    assert encoder.seen == []


def test_stored_vectors_are_used_once_an_embedder_that_was_down_is_back(open_engine):
    first = open_engine(embedder=Encoder(1).encode)
    filled(first).extend(small_talk(30))
    first.wait()
    encoder = Encoder(1)
    encoder.down = True
    engine = open_engine(embedder=encoder.encode)
    assert "OSError" in engine.session("chat").context("Which locker?", budget=200).trace.notes[0]
    encoder.down = False
    engine.session("chat").context("Which locker?", budget=200)
    assert is_of(1, vector_in(engine)) and TEXT not in encoder.seen


def test_the_default_embedder_files_its_vectors_as_every_release_has(open_engine, embedder):
    assert open_engine(embedder="local").runtime.services.vector_model == f"{MODEL} 8a6b6501"
