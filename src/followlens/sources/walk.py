"""Goes through the files under some paths, and keeps track of those that are passed over."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

from followlens.errors import FollowlensError
from followlens.sources.inputs import InputFile, find_files
from followlens.sources.options import NoRecordsError, ReadOptions

log = logging.getLogger(__name__)

_NAMED_SKIPS = 50  # an archive can hold thousands of other files


class Walk:
    def __init__(self, paths: Sequence[Path], options: ReadOptions) -> None:
        self._paths = [path.expanduser() for path in paths]
        self._options = options
        self.skipped: dict[str, str] = {}
        for path in self._paths:
            if not path.exists():
                raise FollowlensError(f"There is no file or folder {path}. Check the path.")

    def visit(self, take: Callable[[InputFile], None]) -> None:
        """One refused file does not stop the others. The error comes at the end."""
        refusals: list[str] = []
        for path in self._paths:
            try:
                tried = [
                    self._try(take, file, refusals) for file in find_files(path, self._options)
                ]
            except FollowlensError as error:
                refusals.append(str(error))
                continue
            if not any(tried):
                refusals.append(
                    f"{path} holds no posts, follows, accounts or terms. "
                    "See docs/importing.md for the formats."
                )
        if len(self.skipped) > _NAMED_SKIPS:
            log.info("Skipped %d more files", len(self.skipped) - _NAMED_SKIPS)
        if refusals:
            raise FollowlensError("\n".join(refusals))

    def _try(self, take: Callable[[InputFile], None], file: InputFile, refusals: list[str]) -> bool:
        """False if the file is skipped."""
        try:
            take(file)
        except NoRecordsError as error:
            if file.named:
                refusals.append(f"{file.name}: {error}")
                return True
            self.skipped[file.name] = str(error)
            if len(self.skipped) <= _NAMED_SKIPS:
                log.info("Skipped %s: %s", file.name, error)
            return False
        except FollowlensError as error:
            refusals.append(f"{file.name}: {error}")
        return True
