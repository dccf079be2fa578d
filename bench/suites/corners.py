"""Counting texts of other shapes than those that the engine was tuned on."""

from collections.abc import Iterator
from functools import partial

from bench.corners import (
    TEXTS,
    TextFactory,
    compare_with_best_peer,
    pipe_input,
    repeat_at_each_size,
)
from bench.metrics import Case, Metric
from bench.peers import word_count
from bench.programs import make_example_command, make_millrace_command


def bench_entry_points(make_text: TextFactory, size: int) -> Iterator[Metric]:
    text = make_text(size)
    peers = (
        word_count.count_with_duckdb(text),
        word_count.count_with_polars(text),
        word_count.count_with_clickhouse(text),
    )
    ours = make_millrace_command("count", text)
    yield compare_with_best_peer("From a file", ours, *peers)
    yield compare_with_best_peer("From a pipe", pipe_input(ours, text), *peers)
    yield compare_with_best_peer("As a user's job", make_example_command("wordcount", text), *peers)


CASES: dict[str, Case] = {
    name: repeat_at_each_size(partial(bench_entry_points, make_text))
    for name, make_text in TEXTS.items()
}
