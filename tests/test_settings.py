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
