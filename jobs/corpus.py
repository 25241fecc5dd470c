"""`spark-submit jobs/corpus.py [OPTIONS]` is `followlens corpus`, on the Spark that submits it."""

import sys

from followlens.cli import main

if __name__ == "__main__":
    main(["corpus", *sys.argv[1:]])
