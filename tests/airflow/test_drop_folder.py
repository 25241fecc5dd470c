import os
import time

import pytest

from followlens.errors import FollowlensError
from followlens.lake.rewrite import undo
from followlens.pipeline import drop_folder as module
from followlens.pipeline.drop_folder import drop_folder, import_dropped


def drop(settings, name, text, age=3600):
    path = drop_folder(settings) / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    os.utime(path, (time.time() - age,) * 2)
    return path


def follows(*followees):
    return "follower_id,followee_id\n" + "".join(f"ann,{name}\n" for name in followees)


def test_only_what_is_new_or_changed_is_imported_and_an_undo_lasts(settings, storage):
    path = drop(settings, "a.csv", follows("bo"))
    drop(settings, "export/b.csv", follows("cy", "di"), age=7200)
    drop(settings, "export/readme.txt", "Beside the data.", age=7200)
    drop(settings, ".DS_Store", "litter")
    older, newer = import_dropped(settings).batches
    assert (older.counts["follow"], newer.counts["follow"]) == (2, 1)
    undo(storage, newer.id)
    assert path.exists() and str(import_dropped(settings)) == "Imported nothing."
    drop(settings, "a.csv", follows("bo", "ed", "flo"))
    assert import_dropped(settings).counts["follow"] == 3


def test_a_copy_that_is_under_way_is_left_for_next_time(settings, monkeypatch):
    download = drop(settings, "a.csv.part", follows("bo"))
    drop(settings, "b.csv", follows("cy"), age=0)

    def grow(seconds):
        if seconds:
            drop(settings, "b.csv", follows("cy", "di"))

    with monkeypatch.context() as patch:
        patch.setattr(module.time, "sleep", grow)
        assert not import_dropped(settings).batches
    download.rename(download.with_suffix(""))
    assert import_dropped(settings).counts["follow"] == 3


def test_a_refused_file_holds_back_no_other_and_fails_until_it_is_gone(settings, database):
    bad = drop(settings, "a-private-name.txt", "No records here.", age=7200)
    drop(settings, "b.csv", follows("bo"))
    for _ in range(2):
        with pytest.raises(FollowlensError, match="a-private-name"):
            import_dropped(settings)
    (row,) = database.query("SELECT * FROM analytics.sources")
    assert (row.source, row.failures, row.last_success_at) == ("files", 2, None)
    assert "private" not in row.last_error
    bad.unlink()
    assert not import_dropped(settings).batches  # b.csv went in the first time
    (row,) = database.query("SELECT * FROM analytics.sources")
    assert row.failures == 0 and row.last_success_at > row.last_failure_at


def test_a_missing_folder_is_an_error(settings, tmp_path):
    with pytest.raises(FollowlensError, match="correct drop_folder"):
        import_dropped(settings.model_copy(update={"drop_folder": tmp_path / "unmounted"}))
