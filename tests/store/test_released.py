"""What the first release stored opens whole."""

import zipfile

import pytest

from moorline.formats import import_files
from moorline.store import backups
from tests.store import released

RECORDED = released.recorded()


def test_its_backup_is_restored_whole(open_engine, db):
    backups.restore(released.BACKUP, db)
    assert released.shelves_of(open_engine(), RECORDED["owners"]) == RECORDED["shelves"]


@pytest.mark.sqlite
def test_its_store_opens_whole(open_engine, db, tmp_path):
    with zipfile.ZipFile(released.BACKUP) as archive:
        archive.extractall(tmp_path)
    engine = open_engine(tmp_path / "moorline.db")
    assert released.shelves_of(engine, RECORDED["owners"]) == RECORDED["shelves"]


def test_its_export_is_imported_whole(open_engine):
    engine = open_engine(key=released.key())
    assert not import_files(engine, [released.EXPORT]).skipped
    kept = [shelf for shelf in RECORDED["shelves"].values() if shelf["names"][0] == "local"]
    found = released.shelves_of(engine, ["local"], prompts=False).values()
    assert {s["names"][2]: s for s in found} == {s["names"][2]: s | {"prompts": {}} for s in kept}
