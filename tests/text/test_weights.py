from dataclasses import replace

import numpy as np
import pytest

from moorline.drift import Turn, features, judge, verdict
from moorline.errors import MoorlineError
from moorline.memory import classifier
from moorline.recall import Entry, Index, Query, Scope, rank, ranking
from moorline.text.passages import split
from moorline.text.terms import terms
from moorline.text.tokens import o200k
from moorline.text.weights import read_weights
from tuning.sets import NON_COMMERCIAL, PERMITTED


def turn(text):
    return Turn("user", text, terms(text), np.full(384, 384**-0.5, np.float32))


def ranked():
    text, index = "The gate code is 7719", Index()
    index.put([(0, Entry(text, split(text, "message", o200k), "user"))])
    return rank(Query("What is the gate code?", None), [Scope(index, np.arange(1))])


def test_the_shipped_ranker_says_that_it_was_fitted_on_non_commercial_data():
    shipped = read_weights(ranking.WEIGHTS_FILE)
    assert shipped.sets["recall/locomo"] == shipped.sets["recall/prefeval"] == NON_COMMERCIAL
    assert NON_COMMERCIAL in shipped.note


@pytest.mark.parametrize("model", [verdict, classifier])
def test_the_other_shipped_weights_were_fitted_on_permitted_data(model):
    assert set(PERMITTED) >= set(model.weights().sets.values()) != set()


@pytest.mark.parametrize("model", [verdict, classifier])
@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda names: (*names, "mood"), r"only one side has \['mood'\].*python -m tuning"),
        (lambda names: names[:-1], "only one side has"),
        (lambda names: names[::-1], "order differs"),
    ],
)
def test_loading_refuses_other_features(model, change, complaint, monkeypatch):
    monkeypatch.setitem(model.NAMES, "words", change(model.NAMES["words"]))
    with pytest.raises(MoorlineError, match=complaint):
        model.weights.__wrapped__()


def test_loading_refuses_a_file_that_lacks_a_network():
    with pytest.raises(MoorlineError, match="no network named 'vectors'"):
        read_weights(classifier.WEIGHTS_FILE, {"vectors": ()})


@pytest.mark.parametrize(
    ("change", "name"),
    [
        (lambda found: found | {"mood": 1.0}, "mood"),
        (lambda found: {name: found[name] for name in found if name != "echo"}, "echo"),
    ],
)
def test_ranking_refuses_other_features(change, name, monkeypatch):
    computed = ranking.features_of
    monkeypatch.setattr(ranking, "features_of", lambda evidence: change(computed(evidence)))
    with pytest.raises(MoorlineError, match=f"only one side has .'{name}'"):
        ranked()


def test_ranking_refuses_a_gate_that_reads_an_unknown_feature(monkeypatch):
    gate = ranking.networks()["words gate"]
    renamed = replace(gate, features=(*gate.features[:-1], "mood"))
    monkeypatch.setitem(ranking.networks(), "words gate", renamed)
    with pytest.raises(MoorlineError, match="mood"):
        ranked()


def test_drift_refuses_a_column_that_was_added_without_a_name(monkeypatch):
    shape = features._shape
    monkeypatch.setattr(features, "_shape", lambda wording: [*shape(wording), 0])
    with pytest.raises(MoorlineError, match="computes 278 and they read 276"):
        judge(turn("How do volcanoes form?"), [turn("Why is my sourdough dense?")])


def test_every_drift_column_has_one_name():
    message, before = turn("Is 12 more than 7?"), turn("Thanks for the sourdough recipe")
    found = features.describe(message, [before], verdict.weights().arrays["basis"])
    named = {
        name: value
        for group, names in features.COLUMNS.items()
        for name, value in zip(names, found.groups[group], strict=True)
    }
    assert len(named) == len(found.row("minilm"))
    assert named["ends ?"] == named["last turn says thanks"] == 1
    assert named["last turn ends ?"] == named["unembedded"] == 0
    assert named["numbers"] == pytest.approx(np.log1p(2))
