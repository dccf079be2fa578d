"""Starts the cluster, runs a command or a shell as its client, and stops it again."""

import os
import signal
import subprocess
import sys

from bench.cluster import cluster
from bench.programs import BUILD

_BANNER = """\
HDFS and YARN are running, until you leave this shell. Try:
  hadoop fs -put examples/data/hello.txt /hello.txt
  millrace wordcount hdfs:///hello.txt hdfs:///counts
  hadoop fs -cat /counts/part-r-00000"""


def main() -> int:
    os.environ["PATH"] = f"{BUILD}:{os.environ['PATH']}"
    with cluster.start(block_size=16 << 20) as test_cluster:
        if not sys.argv[1:]:
            print(_BANNER, file=sys.stderr)
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the command.
        status = subprocess.call(test_cluster.client(*(sys.argv[1:] or ["bash", "--norc"])))
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main())
