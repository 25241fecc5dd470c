"""Time, memory and exchanged bytes of a sweep over the home's newest corpus, on either engine.

Starts from the planted model of `benchmarks.simulate` if there is one of the same topics. The
timed sweeps are all but the first, with their merging, averaging and checkpoints.
"""

import argparse
import itertools
import threading
from contextlib import contextmanager, suppress

import numpy as np
import psutil

from benchmarks.corpora import PLANTED_RUN_ID, RUN_ID, open_home, timed_run
from followlens.catalog.runs import start_run, update_run
from followlens.local.postgres import open_database
from followlens.pipeline.workers import open_workers
from followlens.settings import load_settings
from followlens.storage import Storage
from followlens.training.model import find_model
from followlens.warehouse import model_figures


@contextmanager
def peak_memory():
    """The resident pages, mapped ones too, of this process and its children together."""
    peak, done = [0], threading.Event()

    def watch():
        while not done.wait(0.2):
            with suppress(psutil.Error):
                family = [psutil.Process(), *psutil.Process().children(recursive=True)]
                peak[0] = max(peak[0], sum(member.memory_info().rss for member in family))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peak
    finally:
        done.set()


class Measured(Storage):
    """Notes the size of the count files that the Spark engine passes around."""

    def __init__(self, root):
        super().__init__(root)
        self.sizes = {}

    def delete(self, path):
        name = path.rpartition("/")[2]
        if name.startswith(("shared", "tally")):
            self.sizes[name] = self.size(path)
        super().delete(path)

    @property
    def exchanged(self):
        """Each task reads the shared counts and writes a tally."""
        tallies = [size for name, size in self.sizes.items() if name.startswith("tally")]
        return sum(tallies) + len(tallies) * self.sizes.get("shared.arrow", 0)


def measure(storage, corpus, options, topics, cores, engine, run_id):
    base, storage = find_model(storage, PLANTED_RUN_ID), Measured(storage.uri)
    base = base if base and base.topics == topics else None
    every, settings = options.checkpoint_every, load_settings(engine=engine, workers=cores)
    with peak_memory() as peak, open_workers(settings) as workers:
        model, times, whole = timed_run(
            storage, corpus, workers, run_id, base, every, topics=topics, sweeps=options.sweeps
        )
    sweeps = np.arange(2, options.sweeps + 1)
    seconds = np.array([times[sweep] - times[sweep - 1] for sweep in sweeps])
    saves = (sweeps % every == 0) & (sweeps < options.sweeps)
    print(
        f"{topics} topics, {cores} cores, {engine}: {seconds.mean():.3f} s a sweep,"
        f" {corpus.sample_count / seconds.mean() / 1e6:.1f}M samples/s, {peak[0] / 1e9:.1f} GB,"
        f" {whole:.0f} s in all"
    )
    if saves.any() and not saves.all():
        print(f"  a checkpoint adds {seconds[saves].mean() - seconds[~saves].mean():.3f} s")
    if storage.exchanged:
        print(f"  {storage.exchanged / 1e6:,.1f} MB of counts are exchanged a sweep")
    if len(seconds) >= 50:
        print("  by fifths of the run:", *(f"{s.mean():.3f}" for s in np.array_split(seconds, 5)))
    return model


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--topics", type=int, nargs="+", default=[100])
    parser.add_argument("--cores", type=int, nargs="+", default=[2])
    parser.add_argument("--engines", nargs="+", default=["threads"], choices=["threads", "spark"])
    parser.add_argument("--sweeps", type=int, default=11)
    parser.add_argument("--checkpoint-every", type=int, default=10)
    parser.add_argument("--keep", action="store_true", help="as a trained run, to publish")
    options = parser.parse_args()

    storage, corpus = open_home()
    print(f"{corpus} {corpus.block_count} blocks.")
    for case in itertools.product(options.topics, options.cores, options.engines):
        if not options.keep:
            measure(storage, corpus, options, *case, RUN_ID)
            continue
        with open_database(load_settings()) as database:
            run_id = start_run(database, corpus.corpus_id, "benchmark", {}).run_id
            model = measure(storage, corpus, options, *case, run_id)
            update_run(database, run_id, "trained", **model_figures(model))


if __name__ == "__main__":
    main()
