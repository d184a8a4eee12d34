import random
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from moorline.drift import Turn, features, judge, verdict
from moorline.memory import classifier
from moorline.recall import Query, rank, ranking
from moorline.text.terms import terms
from moorline.text.weights import read_weights
from tests.tuning import tiny
from tuning import drift, drift_examples, facts_examples, recall, recall_cases
from tuning.__main__ import main
from tuning.sets import PERMITTED, Data, DataError

NOT_FOR_FITTING = (
    *("recall/locomo", "recall/prefeval", "documents/mtrag", "reading/faults"),
    *("recall/unheard-of", "drift/unheard-of"),
)
FACTS = """
[constraint]
I must never eat {nuts|eggs|fish|soy|milk|wheat}
[decision]
We settled on {Postgres|Redis|Vue|Rust|Go|Kafka}
[preference]
I really love {jazz|tea|hiking|chess|opera|rain}
[identity]
I work as a {nurse|pilot|baker|judge|vet|clerk}
[none]
Thanks for the {list|tip|help|idea|link|note}
"""


@pytest.fixture
def data(tmp_path, monkeypatch):
    """Tiny sets, and little of the project's own material, which would take minutes."""
    folder = tmp_path / "data"
    tiny.fill(folder)
    for language in ("en", "zh"):
        (tmp_path / f"facts_{language}.txt").write_text(FACTS)
    monkeypatch.setattr(facts_examples, "FOLDER", tmp_path)
    for module, name in (
        (drift_examples, "spliced"),
        (recall_cases, "_manuals"),
        (recall_cases, "_threads"),
    ):
        whole = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given, whole=whole: islice(whole(*given), 4))
    monkeypatch.setattr(drift, "FULL", replace(drift.FULL, members=1))
    return folder


@pytest.fixture
def refit(data, tmp_path):
    """Runs the command, and gives the one file that it wrote."""
    for name in NOT_FOR_FITTING:
        tiny.write(data, name, [])
        (data / f"{name}.jsonl.gz").write_text("A refit that so much as opens this file fails.")

    def run(name, seed=3):
        into = tmp_path / "out"
        main([str(data), "--only", name, "--into", str(into), "--seed", str(seed)], tiny.EMBEDDER)
        (path,) = into.rglob("*.npz")
        fitted = read_weights(path)
        assert fitted.seed == seed
        assert set(fitted.sets.values()) <= set(PERMITTED)
        return path

    return run


def test_drift_learns_that_new_words_are_a_new_topic(refit, monkeypatch):
    fitted = read_weights(refit("drift"), features.NAMES)
    assert {"drift/tiage", "agents/tau-bench", "tests/drift/chats"} <= fitted.sets.keys()
    monkeypatch.setattr(verdict, "weights", lambda: fitted)
    said = tiny.chat(random.Random(99), 10)
    vectors = tiny.EMBEDDER.embed([turn["content"] for turn in said])
    for embedded, options in ((False, {}), (True, {"embedder": "other"}), (True, {})):
        turns = [
            Turn(one["role"], one["content"], terms(one["content"]), vector if embedded else None)
            for one, vector in zip(said, vectors, strict=True)
        ]
        right = [
            judge(turns[at], turns[:at], **options).shifted == said[at]["shift"]
            for at in range(2, len(said), 2)
        ]
        assert np.mean(right) > 0.85


def test_facts_learns_each_category_and_what_is_passing(refit):
    fitted = read_weights(refit("facts"), classifier.NAMES)
    unseen = {
        "I must never eat shrimp": "constraint",
        "We settled on Django": "decision",
        "I really love poetry": "preference",
        "I work as a plumber": "identity",
        "The kettle is near the sink": None,
    }
    for text, category in unseen.items():
        score, found = classifier.by_words(fitted, text)
        assert (found if score > 0.5 else None) == category
    vectors = tiny.EMBEDDER.embed(list(unseen))
    *standing, passing = map(fitted.networks["meaning"].probability, vectors)
    assert min(standing) > 0.5 > passing


def test_recall_learns_to_put_the_needed_turn_first(refit, monkeypatch):
    fitted = read_weights(refit("recall"))
    assert [name for name in fitted.sets if name.startswith("recall/")] == [
        "recall/longmemeval",
        "recall/scenarios",
    ]
    monkeypatch.setattr(ranking, "networks", lambda: fitted.networks)
    case = tiny.recall_case(random.Random(99))
    for probe in recall_cases.as_labelled("new", 0, case, tiny.EMBEDDER):
        for vector in (None, tiny.EMBEDDER.embed([probe.question])[0]):
            best = rank(Query(probe.question, vector), [probe.scope])[0]
            (unrelated, *_) = rank(Query("How do volcanoes form?", None), [probe.scope])
            assert {(best.slot, best.passage)} == probe.need
            assert best.score > 5 * unrelated.score


def test_the_seed_decides_the_numbers(refit):
    first, again, other = (
        read_weights(refit("facts", seed)).networks["meaning"].hidden for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("name", NOT_FOR_FITTING)
def test_a_set_that_is_not_allowed_is_refused_for_fitting(tmp_path, name):
    tiny.write(tmp_path, name, [{}])
    data = Data(tmp_path)
    with pytest.raises(DataError, match=f"may not be fitted on {name}"):
        data.for_fitting(name)
    assert data.for_scoring(name) == [{}]
    assert not data.fitted_on


def test_a_check_scores_locomo_without_fitting_on_it(data, tmp_path, monkeypatch, capsys):
    tiny.write(data, "recall/locomo", [tiny.recall_case(random.Random(1))])
    fitted_on, fit = set(), recall.fit

    def watched(name, examples, seed):
        fitted_on.update(example.source for example in examples)
        return fit(name, examples, seed)

    monkeypatch.setattr(recall, "fit", watched)
    for name in ("PASSAGES", "GATE"):
        monkeypatch.setattr(recall, name, replace(recall.GATE, members=1, epochs=1))
    main([str(data), "--only", "recall", "--check", "--into", str(tmp_path / "out")], tiny.EMBEDDER)
    assert "\nlocomo " in capsys.readouterr().out
    assert fitted_on == {"longmemeval", "scenarios", "threads", "manuals"}
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("name", "title"), [("drift", "words, set left out"), ("facts", "facts_held_out.txt")]
)
def test_the_other_checks_print_figures(data, name, title, monkeypatch, capsys):
    for recipe in ("FULL", "PLAIN"):
        monkeypatch.setattr(drift, recipe, replace(getattr(drift, recipe), epochs=1))
    (facts_examples.FOLDER / "facts_held_out.txt").write_text("[standing]\nI never eat nuts")
    main([str(data), "--only", name, "--check"], tiny.EMBEDDER)
    assert title in capsys.readouterr().out


@pytest.mark.parametrize("name", ["drift", "facts", "recall"])
def test_missing_data_is_named(tmp_path, name):
    with pytest.raises(SystemExit, match="nowhere"):
        main([str(tmp_path / "nowhere"), "--only", name, "--into", str(tmp_path)], tiny.EMBEDDER)
