"""Keeps processes from outliving this one, even if it is killed outright."""

import os
import subprocess


def end_with_this_process(group: int, signal: str) -> None:
    """Sends the signal to a process group of this session, once this process is gone."""
    # The watcher is in the group, so the id cannot pass to another. The pipe closes at our exit.
    reading, _ = os.pipe()
    subprocess.Popen(
        ["/bin/sh", "-c", f"read _; kill -s {signal} 0"],
        stdin=reading,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        process_group=group,
    )
    os.close(reading)
