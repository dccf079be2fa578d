"""Real HDFS and YARN on one machine, for the tests, the benchmark and `scripts/cluster`."""
