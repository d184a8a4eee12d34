"""The catalogues, and the page's Chinese for them."""

import json
from pathlib import Path
from string import Formatter

import pytest

from moorline.phrases.problems import Detail, Problem, Status
from moorline.phrases.reasons import Reason

I18N = Path(__file__).parents[2] / "web/src/i18n"
TABLES = {"reasons.json": [Reason], "problems.json": [Problem, Detail, Status]}


def templates(catalogues):
    return [(n.lower(), entry.value) for c in catalogues for n, entry in c.__members__.items()]


def holes(template):
    """Each argument's name, and how it is formatted."""
    return {name: spec for _, name, spec, _ in Formatter().parse(template) if name}


@pytest.mark.parametrize("table", TABLES)
def test_the_chinese_has_the_same_codes_and_arguments(table):
    chinese = json.loads((I18N / table).read_text(encoding="utf-8"))
    # The page fills plain `{names}` only.
    expected = {code: dict.fromkeys(holes(text), "") for code, text in templates(TABLES[table])}
    assert {code: holes(text) for code, text in chinese.items()} == expected


def test_no_code_or_text_is_used_twice():
    """An enum would make the second of two equal texts an alias, with the first one's code."""
    codes, texts = zip(*templates([Reason, Problem, Detail, Status]), strict=True)
    assert len(set(codes)) == len(set(texts)) == len(codes)


def test_a_text_shows_each_of_its_arguments_whole():
    for code, text in templates([Reason, Problem, Detail, Status]):
        assert not any("." in spec for spec in holes(text).values()), code
        assert not holes(text).keys() & {"place", "quoting"}, code
