import pytest

from followlens.errors import FollowlensError
from followlens.settings import load_settings


def test_flags_beat_variables_which_beat_files(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/followlens.toml").write_text("topics = 1\nsweeps = 1\nseed = 1\nworkers = 1")
    (tmp_path / "followlens.toml").write_text('home = "home"\nsweeps = 2\nseed = 2\nworkers = 2')
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FOLLOWLENS_HOME")
    monkeypatch.setenv("FOLLOWLENS_SEED", "3")
    monkeypatch.setenv("FOLLOWLENS_WORKERS", "3")
    settings = load_settings(workers=4, topics=None)
    assert (settings.topics, settings.sweeps, settings.seed, settings.workers) == (1, 2, 3, 4)
    assert settings.home == tmp_path / "home"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("topics = 0", "Bad value for 'topics'"),
        ("alpha = nan", "Bad value for 'alpha'"),
        ("topcs = 5", "Unknown setting 'topcs'"),
        ("topics = ", "not valid TOML"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, content, message):
    (tmp_path / "followlens.toml").write_text(content)
    with pytest.raises(FollowlensError, match=message):
        load_settings(home=tmp_path)


def test_local_state_is_private(settings):
    assert settings.private_folder("storage").stat().st_mode & 0o077 == 0
    assert settings.home.stat().st_mode & 0o077 == 0


def test_a_storage_root_is_private_and_never_shared_with_other_files(tmp_path):
    root = tmp_path / "data"
    settings = load_settings(storage_root=str(root))
    assert settings.storage_uri == str(root) and root.stat().st_mode & 0o077 == 0
    (root / "models").mkdir()
    assert settings.storage_uri == str(root)
    with pytest.raises(FollowlensError, match="holds other files"):
        _ = load_settings(storage_root=str(tmp_path)).storage_uri


def test_a_relative_path_in_a_file_starts_at_that_file(tmp_path):
    (tmp_path / "followlens.toml").write_text('storage_root = "lake"')
    assert load_settings(home=tmp_path).storage_root == str(tmp_path / "lake")


@pytest.mark.parametrize("home", ["~no-such-user/home", __file__])
def test_an_unusable_home_is_explained(home):
    with pytest.raises(FollowlensError, match=r"(?i)home"):
        load_settings(home=home).private_folder("storage")


def test_hidden_files_are_not_listed(storage):
    for name in "a", ".DS_Store":
        storage.write_manifest(f"folder/{name}", 1, {})
    assert storage.names("folder") == ["a"]
