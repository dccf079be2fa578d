"""Counting words."""

from collections.abc import Iterator
from pathlib import Path

from bench import corpora
from bench.command import BenchmarkCommand
from bench.corpora import GB
from bench.metrics import (
    Case,
    Metric,
    Settings,
    compare_memory,
    compare_speed,
    compare_time,
    report_serial_fraction,
)
from bench.peers import hadoop, word_count
from bench.programs import make_millrace_command


def compare_with_peers(
    text: Path, settings: Settings, *, engines: float, clickhouse: float, java: float
) -> Iterator[Metric]:
    ours = make_millrace_command("count", text)
    peers = word_count.count_with_duckdb(text), word_count.count_with_polars(text)
    yield compare_speed(
        "Speed against the faster of DuckDB and Polars", ours, *peers, min_value=engines
    )
    yield compare_speed(
        "Speed against ClickHouse",
        ours,
        word_count.count_with_clickhouse(text),
        min_value=clickhouse,
    )
    if settings.hadoop:
        yield compare_speed(
            "Speed against Hadoop", ours, hadoop.make_word_count_command(text), min_value=java
        )


def compare_with_hardware_limits(text: Path) -> Iterator[Metric]:
    one = make_millrace_command("count", "--threads", "1", text, name="one thread")
    two = make_millrace_command("count", "--threads", "2", text, name="two threads")
    yield compare_speed("Speed of two threads against one", two, one, min_value=1.7)
    yield report_serial_fraction("Serial share of the time on two threads", two)
    read = BenchmarkCommand(
        "reading", ("dd", f"if={text}", "of=/dev/null", "bs=256K"), parse_output=None
    )
    yield compare_time(
        "Time against merely reading the file", make_millrace_command("count", text), read
    )


def bench_bible(settings: Settings) -> Iterator[Metric]:
    text = corpora.resize(corpora.get_bible(), settings.size(GB))
    yield from compare_with_peers(text, settings, engines=15, clickhouse=3, java=100)
    yield from compare_with_hardware_limits(text)


def bench_gcide(settings: Settings) -> Iterator[Metric]:
    text = corpora.resize(corpora.get_gcide(), settings.size(GB))
    yield from compare_with_peers(text, settings, engines=15, clickhouse=3, java=80)
    yield from compare_with_hardware_limits(text)


def bench_linux(settings: Settings) -> Iterator[Metric]:
    text = corpora.scale_corpus(corpora.get_linux_source(), settings.scale)
    yield from compare_with_peers(text, settings, engines=10, clickhouse=3, java=25)
    yield from compare_with_hardware_limits(text)
    ours = make_millrace_command("count", text)
    yield compare_memory(
        "Peak memory against DuckDB's", ours, word_count.count_with_duckdb(text), max_value=1
    )


def bench_small_input(settings: Settings) -> Iterator[Metric]:
    text = corpora.take_lines(corpora.get_gcide(), settings.size(200_000))
    yield from compare_with_peers(text, settings, engines=4, clickhouse=4, java=60)


def bench_top_k(settings: Settings) -> Iterator[Metric]:
    text = corpora.scale_corpus(corpora.get_linux_source(), settings.scale)
    ours = make_millrace_command("count", "--top", "10", text, name="--top 10")
    peers = (
        word_count.count_with_duckdb(text, top=10),
        word_count.count_with_clickhouse(text, top=10),
    )
    yield compare_speed(
        "Speed against the faster of DuckDB and ClickHouse", ours, *peers, min_value=2
    )
    whole = make_millrace_command("count", text)
    yield compare_time("Time against the whole sorted count", ours, whole, same_output=False)


CASES: dict[str, Case] = {
    "bible": bench_bible,
    "gcide": bench_gcide,
    "linux": bench_linux,
    "gcide-200000-lines": bench_small_input,
    "linux-top-10": bench_top_k,
}
