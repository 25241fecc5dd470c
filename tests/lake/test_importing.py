import json
from pathlib import Path

import pytest

from followlens.catalog.erasures import erase_accounts
from followlens.errors import FollowlensError
from followlens.lake.batches import list_batches
from followlens.lake.rejects import rejects_path
from followlens.pipeline.ingest import import_paths
from followlens.settings import load_settings
from tests.support.command import followlens
from tests.support.stored import stored, stored_bytes


@pytest.fixture
def settings(tmp_path, database):
    return load_settings(home=tmp_path / "home", database_url=database.url)


@pytest.fixture
def folder(tmp_path):
    files = {
        "posts.csv": "account_id,text\n1,tea with @wren\n2,secret\n,orphan\n",
        "deeper/follows.csv": "follower_id,followee_id\n1,2\n1,3\n",
        "accounts.csv": "account_id,handle\n1,ann\n2,wren\n",
        "categories.csv": "account_id,category\n1,potter\n",
        "queries.csv": "query,account_id\ntea,1\n",
        ".hidden/posts.csv": "account_id,text\n9,hidden\n",
    }
    for name, content in files.items():
        path = tmp_path / "export" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    return tmp_path / "export"


def test_a_folder_is_imported_once_and_labels_are_skipped(settings, storage, folder):
    summary = import_paths(settings, [folder])
    assert (
        str(summary) == "Imported 2 accounts, 2 posts, 2 follows; 1 row rejected; 2 files skipped."
    )
    assert [Path(name).name for name in summary.skipped] == ["categories.csv", "queries.csv"]
    rejects = Path(storage.locate(rejects_path(summary.batches[1].id)))
    assert json.loads(rejects.read_text()) == {
        "file": str(folder / "posts.csv"),
        "line": 4,
        "cause": "no account_id",
        "row": "orphan",
    }
    before = stored_bytes(storage)
    again = import_paths(settings, [folder.rename(folder.with_name("moved"))])
    assert (again.batches, len(again.unchanged)) == ([], 3)
    assert stored_bytes(storage) == before


def test_a_refused_file_leaves_nothing_and_stops_no_other(settings, storage, folder):
    (folder / "posts.csv").write_text("account_id,text\n1,secret\n,b\n,c\n")
    with pytest.raises(FollowlensError, match=r"posts\.csv: most rows are bad"):
        import_paths(settings, [folder])
    assert len(list_batches(storage)) == 2
    assert b"secret" not in stored_bytes(storage) and b"posts.csv" not in stored_bytes(storage)


def test_nothing_to_import_is_an_error(settings, tmp_path):
    (tmp_path / "empty").mkdir()
    for name, message in [("empty", "holds no posts"), ("missing", "no file or folder")]:
        with pytest.raises(FollowlensError, match=message):
            import_paths(settings, [tmp_path / name])


@pytest.mark.parametrize("tombstone", ["2", "@wren"])
def test_an_erased_account_stays_out(settings, storage, database, folder, tombstone):
    erase_accounts(database, [tombstone], "forgotten")
    import_paths(settings, [folder])
    assert b"wren" not in stored_bytes(storage) and b"secret" not in stored_bytes(storage)
    assert [row["followee_id"] for row in stored(storage, "follow")] == ["3"]


def test_import_and_undo_by_command(settings, storage, database, folder):
    def run(*arguments):
        return followlens(settings.home, "import", *arguments, database_url=database.url)

    assert "categories.csv" in run(folder).stderr
    posts = next(line for line in run("--list").stdout.splitlines() if "posts.csv" in line)
    assert "2 posts" in run("--undo", posts.split()[0]).stdout
    assert stored(storage, "post") == [] and b"orphan" not in stored_bytes(storage)
    assert import_paths(settings, [folder]).counts == {"post": 2}


def test_inspect_needs_no_home_and_its_output_can_be_read_back(tmp_path, folder):
    done = followlens(tmp_path / "unused", "inspect", folder)
    kinds = [json.loads(line)["kind"] for line in done.stdout.splitlines()]
    assert kinds == ["account"] * 2 + ["post"] * 2 + ["follow"] * 2
    assert "posts.csv line 4: no account_id" in done.stderr
    assert not (tmp_path / "unused").exists()
    piped = followlens(tmp_path / "unused", "inspect", "/dev/stdin", stdin=done.stdout)
    assert piped.stdout == done.stdout
