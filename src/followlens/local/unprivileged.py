"""Run by root as `unprivileged.py UID GID PROGRAM ARGUMENTS...`, since Postgres refuses root.

The program runs as the given user but keeps one Linux capability, to pass through closed
folders. It can then reach a home under /root, while no folder is opened to anyone else.
"""

import ctypes
import os
import sys

_CAP_DAC_OVERRIDE, _CAP_DAC_READ_SEARCH = 1, 2
_CAPABILITY_VERSION_3 = 0x20080522
_PR_SET_SECUREBITS, _SECBIT_NO_SETUID_FIXUP = 28, 1 << 2
_PR_SET_NO_NEW_PRIVS = 38
_PR_CAP_AMBIENT, _PR_CAP_AMBIENT_RAISE = 47, 2


def _become(uid: int, gid: int) -> None:
    libc = ctypes.CDLL(None, use_errno=True)

    def check(result: int) -> None:
        if result:
            raise OSError(os.strerror(ctypes.get_errno()))

    def prctl(option: int, first: int, second: int = 0) -> None:
        check(libc.prctl(option, *map(ctypes.c_ulong, (first, second, 0, 0))))

    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
    sets = (ctypes.c_uint32 * 6)()  # effective, permitted, inheritable; then their high words
    check(libc.capget(header, sets))
    # The first only reads. Containers usually grant just the second.
    kept = _CAP_DAC_READ_SEARCH if sets[1] >> _CAP_DAC_READ_SEARCH & 1 else _CAP_DAC_OVERRIDE
    # Keeps the capability through setuid(), and makes access() take it into account.
    prctl(_PR_SET_SECUREBITS, _SECBIT_NO_SETUID_FIXUP)
    os.setgroups([])
    os.setgid(gid)
    os.setuid(uid)
    check(libc.capset(header, (ctypes.c_uint32 * 6)(*[1 << kept] * 3)))
    prctl(_PR_CAP_AMBIENT, _PR_CAP_AMBIENT_RAISE, kept)
    prctl(_PR_SET_NO_NEW_PRIVS, 1)


if __name__ == "__main__":
    try:
        _become(int(sys.argv[1]), int(sys.argv[2]))
    except (OSError, AttributeError) as error:
        sys.exit(
            f"Postgres refuses root, and this system does not let root step down ({error}). "
            "Run followlens as another user, or set FOLLOWLENS_DATABASE_URL."
        )
    os.execv(sys.argv[3], sys.argv[3:])
