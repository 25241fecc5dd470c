import os

import pytest

from followlens.errors import FollowlensError
from followlens.local import conda, java
from followlens.settings import load_settings


def jdk(folder, version):
    (folder / "bin").mkdir(parents=True)
    (folder / "bin/java").touch(0o755)
    (folder / "release").write_text(f'IMPLEMENTOR="x"\nJAVA_VERSION="{version}"\n')
    return folder


def test_a_java_that_spark_cannot_use_is_passed_over(settings, tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(jdk(tmp_path / "old", "1.8.0_402")))
    monkeypatch.setenv("PATH", str(jdk(tmp_path / "new", "21.0.2") / "bin"))
    assert java.ensure_java(settings) == tmp_path / "new"
    assert os.environ["JAVA_HOME"] == str(tmp_path / "new")


def test_a_wrong_setting_is_named(tmp_path):
    with pytest.raises(FollowlensError, match="no Java 17 or later"):
        java.ensure_java(load_settings(java_home=jdk(tmp_path / "old", "11.0.1")))


def test_a_failed_install_says_what_to_do_and_is_tried_again(settings, monkeypatch):
    attempts = []

    def download(spec, prefix, cache):
        attempts.append(spec)
        prefix.mkdir()
        if len(attempts) == 1:
            raise RuntimeError("no network")

    monkeypatch.setattr(conda, "_download", download)
    with pytest.raises(FollowlensError, match="no network\nInstall it"):
        conda.install(settings, "openjdk", 21, "Install it.")
    for _ in range(2):
        assert conda.install(settings, "openjdk", 21, "").is_dir()
    assert attempts == ["openjdk 21.*"] * 2
