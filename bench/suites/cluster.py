"""Counting words on a Hadoop cluster.

Both jobs run on the one-machine cluster of bench/cluster, from HDFS to HDFS, with the same splits.
"""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from bench import corpora
from bench.cache import run_command
from bench.cluster import cluster as clusters
from bench.cluster.install import get_installation
from bench.command import BenchmarkCommand, Measurement, digest
from bench.corpora import GB
from bench.metrics import (
    MIB,
    Case,
    Metric,
    Result,
    Settings,
    compare_speed,
    compare_time,
    format_number,
)
from bench.peers import hadoop
from bench.programs import build_program, make_millrace_command

_OUTPUT = "hdfs:///counts"
_CONCURRENT_TASK_COUNT = 2


class _JobTracker:
    """Creates benchmark commands for jobs, and records each job's CPU time on the cluster."""

    def __init__(self, cluster: clusters.Cluster) -> None:
        self._cluster = cluster
        self._cpu_seconds: dict[str, float] = {}
        self._cpu_seconds_before = 0.0

    def make_command(self, name: str, *command: str | Path) -> BenchmarkCommand:
        client = self._cluster.client(*command, _OUTPUT)
        return BenchmarkCommand(name, client, parse_output=lambda _: self.collect_output(name))

    def collect_output(self, name: str) -> str:
        """Removes the output of the job that has just finished, and returns its digest."""
        self._cluster.wait_until_idle()
        self._cpu_seconds[name] = self._cluster.get_cpu_seconds() - self._cpu_seconds_before
        with tempfile.TemporaryDirectory() as directory:
            self._cluster.fs("-get", f"{_OUTPUT}/part-*", directory)
            self._cluster.fs("-rm", "-r", _OUTPUT)
            self._cpu_seconds_before = self._cluster.get_cpu_seconds()
            return digest(sorted(Path(directory).glob("part-*")))

    def compare_cpu(self, runs: Sequence[Measurement]) -> Result:
        ours, theirs = (run.cpu_seconds + self._cpu_seconds[run.command.name] for run in runs)
        peer = runs[1].command.name
        return Result(
            theirs / ours, f"{format_number(ours)} s", f"{peer} {format_number(theirs)} s"
        )


def bench_bible(settings: Settings) -> Iterator[Metric]:
    if not settings.hadoop:
        return
    text = corpora.resize(corpora.get_bible(), settings.size(2 * GB))
    line = corpora.take_lines(corpora.get_bible(), 1)
    program, jar = build_program("millrace"), hadoop.build_word_count_jar()
    get_installation()
    if settings.prepare:
        return

    split = text.stat().st_size // _CONCURRENT_TASK_COUNT + 1
    splits = [
        f"-Dmapreduce.input.fileinputformat.split.{end}size={split}" for end in ("min", "max")
    ]
    with clusters.start(block_size=128 * MIB, for_long_tasks=True) as cluster:
        cluster.fs("-put", text, "/text")
        cluster.fs("-put", line, "/line")
        jobs = _JobTracker(cluster)
        ours = jobs.make_command("millrace", program, "wordcount", *splits, "hdfs:///text")
        empty = jobs.make_command("one line", program, "wordcount", "hdfs:///line")
        java = jobs.make_command(
            "Java WordCount",
            *("hadoop", "jar", jar, "WordCount", "-Dmapreduce.map.java.opts=-XX:+UseParallelGC"),
            *(*splits, "hdfs:///text"),
        )
        run_command(*empty.argv)  # A daemon's first job is its slowest.
        jobs.collect_output("warm-up")

        yield compare_speed(
            "Speed against Java, from submission to finish", ours, java, min_value=5
        )
        title = "CPU saved against Java: client, daemons, containers and their children"
        yield Metric(title, (ours, java), jobs.compare_cpu)
        yield compare_time("Time against a job on one line", ours, empty, same_output=False)
    local = make_millrace_command("count", text, name="without Hadoop")
    yield compare_time("Time against a run without Hadoop", ours, local)


CASES: dict[str, Case] = {"bible-2GB": bench_bible}
