"""Finds or installs a Java that Spark runs on."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from followlens.errors import FollowlensError
from followlens.local import conda
from followlens.settings import Settings

_SUPPORTED = (17, 21)
_REMEDY = "Install Java 17 or 21 and set FOLLOWLENS_JAVA_HOME to its folder."


def ensure_java(settings: Settings) -> Path:
    """Sets JAVA_HOME, and returns it."""
    if settings.java_home:
        home = settings.java_home.expanduser().absolute()
        if (_major(home) or 0) < min(_SUPPORTED):
            raise FollowlensError(f"There is no Java 17 or later in {home}. {_REMEDY}")
    else:
        usable = (home for home in _system_homes() if _major(home) in _SUPPORTED)
        home = next(usable, None) or (
            conda.install(settings, "openjdk", max(_SUPPORTED), _REMEDY) / "lib" / "jvm"
        )
    os.environ["JAVA_HOME"] = os.fspath(home)
    return home


def _system_homes() -> Iterator[Path]:
    if home := os.environ.get("JAVA_HOME"):
        yield Path(home)
    if java := shutil.which("java"):
        yield Path(java).resolve().parent.parent
    yield from sorted(Path("/usr/lib/jvm").glob("*"))
    yield from sorted(Path("/Library/Java/JavaVirtualMachines").glob("*/Contents/Home"))


def _major(home: Path) -> int | None:
    """Reads the `release` file that every JDK has, which is quicker than starting Java."""
    if not (os.access(home / "bin" / "java", os.X_OK) and (home / "release").is_file()):
        return None
    version = re.search(rb'^JAVA_VERSION="(\d+)', (home / "release").read_bytes(), re.MULTILINE)
    return int(version[1]) if version else None
