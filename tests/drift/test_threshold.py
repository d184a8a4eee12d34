import random

import pytest

from moorline.drift import fit_threshold
from moorline.errors import InvalidInputError


def test_it_lies_halfway_between_the_classes():
    assert fit_threshold([0.1, 0.9, 0.3, 0.7], [False, True, False, True]) == pytest.approx(0.5)


@pytest.mark.parametrize("seed", range(20))
def test_no_other_threshold_has_a_better_f1(seed):
    rng = random.Random(seed)
    labels = [True, False, *(rng.random() < 0.3 for _ in range(30))]
    scores = [round(rng.random() * 0.7 + 0.3 * shift, 1) for shift in labels]

    def f1(threshold):
        flagged = [shift for score, shift in zip(scores, labels, strict=True) if score >= threshold]
        return 2 * sum(flagged) / (len(flagged) + sum(labels))

    assert f1(fit_threshold(scores, labels)) == max(map(f1, scores))


@pytest.mark.parametrize(
    ("scores", "labels", "cause"),
    [
        ([0.1], [True, False], "1 scores but 2 labels"),
        ([], [], "labelled as shifts"),
        ([0.1, 0.2], [True, True], "labelled as shifts"),
        ([0.1, float("nan")], [True, False], "finite"),
    ],
)
def test_bad_input_names_its_cause(scores, labels, cause):
    with pytest.raises(InvalidInputError, match=cause):
        fit_threshold(scores, labels)
