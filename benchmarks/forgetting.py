"""How long `followlens forget` takes, beside the only other way: importing everything again.

    python -m benchmarks.forgetting ACCOUNT PATH...

The home is a scratch one, in which a corpus is built first, as after a night's run.
"""

import argparse
import tempfile

from benchmarks.importing import run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("account")
    parser.add_argument("paths", nargs="+")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:

        def followlens(*words: str) -> tuple[float, float]:
            return run("-m", "followlens", *words, FOLLOWLENS_HOME=home)

        followlens("db", "start")
        try:
            again = followlens("import", *arguments.paths)[0]
            again += followlens("corpus", "--engine", "threads")[0]
            seconds, peak = followlens("forget", arguments.account, "--yes")
        finally:
            followlens("db", "stop")
    print(
        f"forget: {seconds:.1f} s, {peak:.0f} MB; "
        f"{again / seconds:.1f}x the speed of a new import and corpus ({again:.1f} s)"
    )


if __name__ == "__main__":
    main()
