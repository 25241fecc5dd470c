"""`spark-submit jobs/train.py [OPTIONS]` is `followlens train`, on the Spark that submits it."""

import sys

from followlens.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
