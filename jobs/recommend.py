"""`spark-submit jobs/recommend.py [OPTIONS]` is `followlens recommend --refresh`, on that Spark."""

import sys

from followlens.cli import main

if __name__ == "__main__":
    main(["recommend", "--refresh", *sys.argv[1:]])
