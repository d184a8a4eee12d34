"""Errors carry a code and arguments beside their English."""

import copy
import pickle
from pathlib import PurePosixPath

import pytest

from moorline import errors
from moorline.documents.reading import read_document
from moorline.embed.embedder import FunctionEmbedder
from moorline.formats.report import NothingImportedError, Report, Skipped
from moorline.llm.failures import refusal
from moorline.phrases.phrase import Phrase
from moorline.phrases.problems import Problem
from moorline.store.database import Database

KEY = "sk-test-0123456789abcdef"


def refused_key():
    return refusal("http://host/v1", "mock", KEY, 401, {"message": f"{KEY} cannot ask of herons"})


@pytest.mark.parametrize(
    ("error", "code"),
    [
        (errors.MoorlineError(), "error"),
        (errors.InvalidInputError("a {brace} stays"), "invalid_input"),
        (errors.ModelError("It failed.", 500, quoting="Oops"), "model"),
        (errors.LimitError(Problem.FILE_TOO_LARGE(megabytes=200).at("a.pdf")), "file_too_large"),
        (NothingImportedError(Report([], [], [], [Skipped("a", Phrase("b"))])), "nothing_imported"),
        (refused_key(), "api_key_refused"),
    ],
)
def test_an_error_survives_pickling_and_copying(error, code):
    assert error.code == code and error.phrase == str(error)
    for twin in pickle.loads(pickle.dumps(error)), copy.copy(error), copy.deepcopy(error):
        assert (type(twin), str(twin), vars(twin)) == (type(error), str(error), vars(error))
        assert twin.phrase.to_dict() == error.phrase.to_dict()


def test_only_the_whole_error_quotes_the_other_side_and_never_the_key():
    error = refused_key()
    assert error.arguments["quoting"].arguments == {"words": "[API key] cannot ask of herons"}
    assert error.summary.code == error.code
    assert error.summary.arguments == {"endpoint": "http://host/v1", "model": "mock"}


def test_an_embedders_own_words_stay_out_of_the_summary():
    with pytest.raises(errors.ModelError, match="heron") as raised:
        FunctionEmbedder(lambda texts: float(texts[0]), "mine").embed(["heron"])
    assert raised.value.summary.arguments == {"name": "mine", "exception": "ValueError"}


def test_an_object_is_kept_only_as_it_is_printed():
    assert Problem.STORE_BUSY(store=PurePosixPath("a.db")).arguments == {"store": "a.db"}


def test_naming_the_file_keeps_the_code():
    with pytest.raises(errors.InvalidInputError, match=r"^a\.md: it is empty$") as raised:
        read_document("a.md", b"")
    assert (raised.value.code, raised.value.arguments) == ("file_empty", {"place": "a.md"})
    phrase = raised.value.phrase
    assert phrase.at("b.zip").arguments == {"place": "b.zip: a.md"}
    assert phrase.apart_from("a.md").to_dict() == Problem.FILE_EMPTY().to_dict()


def test_a_store_failure_has_the_code_of_its_cause(tmp_path):
    (file := tmp_path / "store.db").write_text("not a database " * 100)
    with pytest.raises(errors.StoreError) as raised, Database(file).read() as connection:
        connection.exec_driver_sql("SELECT * FROM sqlite_master")
    assert (raised.value.code, raised.value.arguments) == ("store_damaged", {"store": str(file)})
