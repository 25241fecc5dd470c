"""Installs a program from conda-forge into the home, on first use."""

import logging
import shutil
from pathlib import Path

from followlens.errors import FollowlensError
from followlens.local.locks import file_lock
from followlens.settings import Settings

log = logging.getLogger(__name__)


def install(settings: Settings, package: str, major: int, remedy: str) -> Path:
    """The prefix that holds the package. `remedy` tells the user how to do without conda-forge."""
    programs = settings.private_folder("programs")
    prefix = programs / f"{package}-{major}"
    finished = prefix / ".installed"
    with file_lock(programs / "lock"):
        # Conda writes the prefix into the files, so a home that has moved needs them anew.
        if finished.exists() and finished.read_bytes() == bytes(prefix):
            return prefix
        log.info("Installing %s %d from conda-forge into %s", package, major, prefix)
        shutil.rmtree(prefix, ignore_errors=True)
        downloads = programs / "downloads"
        try:
            _download(f"{package} {major}.*", prefix, downloads)
        except Exception as error:  # rattler's errors share no base class
            cause = str(error).strip().partition("\n")[0]
            raise FollowlensError(
                f"Could not install {package} {major} from conda-forge: {cause}\n{remedy}"
            ) from error
        finished.write_bytes(bytes(prefix))
        shutil.rmtree(downloads, ignore_errors=True)
    return prefix


def _download(spec: str, prefix: Path, cache: Path) -> None:
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    import rattler

    async def solve_and_install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            [spec],
            gateway=rattler.Gateway(cache_dir=cache / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)

    # A notebook's own thread already runs an event loop.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, solve_and_install()).result()
