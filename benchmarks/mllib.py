"""A pass of the Spark engine against a pass of MLlib's EM LDA, on the same tokens and cores."""

import argparse
import tempfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.ml.clustering import LDA
from pyspark.ml.linalg import VectorUDT
from pyspark.sql import SparkSession
from pyspark.sql.types import StructField, StructType
from scipy import sparse

from benchmarks.corpora import open_home, read_pairs, timed_run, variant
from followlens.pipeline.workers import open_workers
from followlens.settings import load_settings

TOPICS = 100


def write_vectors(words, corpus, path):
    """Parquet in the layout of Spark's sparse vectors, so that no row goes through Python."""
    shape = corpus.account_count, corpus.term_count
    counts = sparse.csr_array((np.ones(words.shape[1]), tuple(words)), shape)
    vectors = {
        "type": np.zeros(shape[0], np.int8),
        "size": np.full(shape[0], shape[1], np.int32),
        "indices": pa.ListArray.from_arrays(counts.indptr, counts.indices.astype(np.int32)),
        "values": pa.ListArray.from_arrays(counts.indptr, counts.data),
    }
    features = pa.StructArray.from_arrays(vectors.values(), vectors.keys())
    pq.write_table(pa.table({"features": features}), path, row_group_size=1000)


def mllib_pass(context, path, passes):
    """From Spark's own job times: one `fold` job sets the model up, and then each is a pass."""
    schema = StructType([StructField("features", VectorUDT())])
    documents = SparkSession(context).read.schema(schema).parquet(path)
    LDA(k=TOPICS, optimizer="em", maxIter=passes).fit(documents)
    store = context._jsc.sc().statusStore()
    jobs = map(store.job, sorted(context.statusTracker().getJobIdsForGroup()))
    ends = [job.completionTime().get().getTime() for job in jobs if job.name().startswith("fold")]
    assert len(ends) == 1 + passes
    return (ends[-1] - ends[0]) / 1000 / passes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passes", type=int, default=1)
    parser.add_argument("--memory", default="14g", help="for MLlib's JVM")
    options = parser.parse_args()

    storage, whole = open_home()
    words = read_pairs(storage, whole, "words")
    # MLlib works in the JVM, so it gets Java's own defaults and plenty of memory.
    conf = {"spark.driver.memory": options.memory, "spark.driver.extraJavaOptions": ""}
    with (
        variant(storage, whole, words) as corpus,
        tempfile.NamedTemporaryFile(suffix=".parquet") as file,
        open_workers(load_settings(engine="spark", spark_conf=conf)) as workers,
    ):
        _, times, _ = timed_run(storage, corpus, workers, topics=TOPICS, sweeps=12)
        ours = (times[12] - times[2]) / 10
        print(f"{corpus.token_count:,} tokens: {ours:.2f} s a pass", flush=True)
        write_vectors(words, corpus, file.name)
        theirs = mllib_pass(workers.context, file.name, options.passes)
    print(f"MLlib takes {theirs:.1f} s: {theirs / ours:.1f}x")


if __name__ == "__main__":
    main()
