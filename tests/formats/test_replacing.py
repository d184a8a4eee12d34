"""Files with one name."""

import pytest

from moorline import ConflictError, InvalidInputError, NotFoundError
from moorline.formats import NothingImportedError, Upload, import_files
from tests.documents.samples import write_tree
from tests.formats.samples import zipped
from tests.prompts import text


@pytest.fixture
def base(engine):
    return engine.knowledge("kb")


def texts(session):
    return {node.title: node.content for node in session.nodes()}


def test_a_replacement_is_said_and_can_be_undone_after_a_restart(open_engine, engine, base):
    import_files(engine, Upload("wifi.md", b"# Office\n\nThe wifi is heron."), into=base)
    report = import_files(engine, Upload("wifi.md", b"The wifi is otter."), into=base)
    assert str(report) == "Documents: 0 added, 1 replaced.\nReplaced: wifi.md"
    (replaced,) = report.replaced
    base.edit(replaced.node, tags=["it"])
    with pytest.raises(ConflictError):
        base.revert(replaced.node, version=replaced.version)

    later = open_engine("chat.db")
    assert later.knowledge("kb").revert(replaced.node).metadata["marks"] == [[0, "Office", None]]
    prompt = text(later.session("chat", knowledge="kb").context("What is the wifi?"))
    assert "heron" in prompt and "otter" not in prompt
    assert base.revert(replaced.node).content == "The wifi is otter."


def test_nothing_is_reverted_to_a_text_that_was_deleted_or_never_was(base):
    base.add_document("a.md", "First")
    second = base.add_document("a.md", "Second")
    base.delete(second.id)
    base.restore(second)
    with pytest.raises(NotFoundError, match="no earlier text"):
        base.revert(second.id)


def test_a_changed_file_can_be_refused_or_kept_beside_the_first(base, tmp_path):
    folder = write_tree(tmp_path / "wiki", {"a.md": "First"})
    (first,) = base.add_files(folder).documents
    write_tree(folder, {"a.md": "Second"})
    assert base.add_files(folder, existing="refuse").refused == [first]
    for _ in range(2):
        base.add_files(folder, existing="keep")
        assert texts(base) == {"a.md": "First", "a (2).md": "Second"}
    added = base.add_files(folder)
    assert (
        [node.id for node in added.replaced] == [node.id for node in added.documents] == [first.id]
    )
    with pytest.raises(InvalidInputError, match="one of replace, refuse, keep"):
        base.add_files(folder, existing="skip")


def test_the_same_text_in_other_bytes_replaces_nothing(engine, base):
    import_files(engine, Upload("a.md", b"One\nTwo"), into=base)
    report = import_files(engine, Upload("a.md", b"One\r\nTwo"), into=base, existing="refuse")
    assert report.unchanged == ["a.md"]
    with pytest.raises(NothingImportedError, match="Refused"):
        import_files(engine, Upload("a.md", b"Three"), into=base, existing="refuse")


def test_files_from_different_places_stay_apart_under_titles_that_differ(engine, base, tmp_path):
    given = [write_tree(tmp_path / home / "docs", {"README.md": home}) for home in "abc"]
    given += [Upload(f"{home}.zip", zipped({"README.md": home})) for home in "de"]
    for one in given:
        assert not import_files(engine, one, into=base).replaced
    titles = [
        "README.md",
        "docs/README.md",
        "c/docs/README.md",
        "d.zip/README.md",
        "e.zip/README.md",
    ]
    assert texts(base) == dict(zip(titles, "abcde", strict=True))
    assert len(import_files(engine, given, into=base).unchanged) == 5


def test_two_uploads_of_one_import_never_replace_each_other(engine, base):
    for _ in range(2):
        import_files(engine, [Upload("a.md", b"First"), Upload("a.md", b"Second")], into=base)
        assert texts(base) == {"a.md": "First", "a (2).md": "Second"}
