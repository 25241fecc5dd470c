"""Real servers on loopback, as plain processes: a standalone Spark cluster and an object store."""

import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil
import pyspark
from pyarrow import fs

from followlens.local.conda import install
from followlens.local.java import ensure_java
from followlens.settings import load_settings

LOOPBACK = "127.0.0.1"


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(count)]
        return [held.getsockname()[1] for held in sockets]


def wait_until(is_ready, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := is_ready()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


@contextmanager
def running(command, log, env=None):
    """A process that ends with the block, along with its children."""
    with log.open("w") as output:
        process = psutil.Popen(
            list(map(str, command)),
            stdout=output,
            stderr=subprocess.STDOUT,
            env=env,
            cwd=log.parent,
        )
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            for member in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()


class Cluster(NamedTuple):
    master: str
    worker_pids: list[int]


@contextmanager
def spark_cluster(folder, workers=2):
    """A standalone master, and workers of one core each."""
    ensure_java(load_settings())
    port, *pages = free_ports(2 + workers)
    master, launcher = f"spark://{LOOPBACK}:{port}", Path(pyspark.__path__[0]) / "bin/spark-class"
    env = os.environ | {
        "SPARK_LOCAL_IP": LOOPBACK,
        "SPARK_HOME": pyspark.__path__[0],
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_DAEMON_JAVA_OPTS": "-Dspark.master.rest.enabled=false -XX:TieredStopAtLevel=1",
    }

    def daemon(kind, name, *arguments):
        main = f"org.apache.spark.deploy.{kind.lower()}.{kind}"
        command = [launcher, main, "--host", LOOPBACK, "--webui-port", pages.pop(), *arguments]
        return running(command, folder / f"{name}.log", env)

    with ExitStack() as stack:
        stack.enter_context(daemon("Master", "master", "--port", port))
        wait_until(lambda: is_listening(port))
        started = [
            stack.enter_context(daemon("Worker", n, "-c", 1, "-d", folder / f"work-{n}", master))
            for n in range(workers)
        ]
        log = folder / "master.log"
        wait_until(lambda: log.read_text().count("Registering worker") >= workers)
        yield Cluster(master, [worker.pid for worker in started])


@contextmanager
def object_store(folder, programs):
    """SeaweedFS, installed under `programs` if need be. Yields the URI of a folder in a bucket."""
    prefix = install(load_settings(home=programs), "seaweedfs", 4, "The S3 tests need it.")
    keys = {"AWS_ACCESS_KEY_ID": "tester", "AWS_SECRET_ACCESS_KEY": "not-a-secret"}
    services = [
        f"{name}.port{kind}"
        for name in ("s3", "master", "volume", "filer")
        for kind in ("", ".grpc")
    ]
    ports = dict(zip(services, free_ports(len(services)), strict=True))
    command = [
        *[prefix / "bin/weed", "server", f"-dir={folder}", f"-ip={LOOPBACK}", "-s3"],
        *["-master.telemetry=false", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=64"],
        *["-master.raftHashicorp", "-volume.max=50"],
        *[f"-{service}={port}" for service, port in ports.items()],
    ]
    with running(command, folder / "weed.log", os.environ | keys):
        wait_until(lambda: is_listening(ports["s3.port"]))
        query = f"endpoint_override={LOOPBACK}:{ports['s3.port']}&scheme=http&region=us-east-1"
        bucket = f"s3://{':'.join(keys.values())}@bucket"
        store, _ = fs.FileSystem.from_uri(f"{bucket}?{query}&allow_bucket_creation=true")
        store.create_dir("bucket")
        yield f"{bucket}/followlens?{query}"
