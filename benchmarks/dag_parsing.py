"""CPU time to parse each DAG file in a new process, against Airflow's own import."""

import json
import os
import subprocess
import sys
import tempfile

from followlens.resources import bundled

_REPEATS = 3
_PARSE = """
import runpy, sys, time

start = time.process_time()
import airflow
from airflow.sdk import DAG, task
imported = time.process_time()
runpy.run_path(sys.argv[1])
print([imported - start, time.process_time() - imported])
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"AIRFLOW_HOME": home, "FOLLOWLENS_HOME": home}
        for path in sorted(bundled("dags").glob("*.py")):
            command = [sys.executable, "-P", "-c", _PARSE, os.fspath(path)]
            outputs = [subprocess.check_output(command, env=environment) for _ in range(_REPEATS)]
            timings = [json.loads(output.splitlines()[-1]) for output in outputs]
            airflow, own = map(min, zip(*timings, strict=True))
            print(f"{path.name}: {own:.2f} s after Airflow's {airflow:.2f} s, {own / airflow:.2f}x")


if __name__ == "__main__":
    main()
