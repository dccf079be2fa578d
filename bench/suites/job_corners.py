"""The other programs in examples/, on held-out texts."""

from collections.abc import Iterator
from functools import partial

from bench.corners import (
    TEXTS,
    TextFactory,
    compare_with_best_peer,
    generate_text,
    repeat_at_each_size,
)
from bench.corpora import MB
from bench.directories import INPUT_LINK, link_input_directory, split_into_files
from bench.metrics import Case, Metric
from bench.peers import jobs
from bench.programs import make_example_command
from bench.translations import CHINESE


def bench_join(size: int) -> Iterator[Metric]:
    """Ten orders per customer."""
    customers = size // 320
    customer = "printf('c%d\tCustomer %x', i, h % 9999999999)"
    order = f"printf('c%d\tarticle-%d x %d', h % {customers}, (h >> 32) % 50000, (h >> 56) % 9)"
    tables = (
        generate_text("customers", customer, 32, size // 10),
        generate_text("orders", order, 29, size),
    )
    yield compare_with_best_peer(
        "Join", make_example_command("join", *tables), *jobs.join_tables(*tables)
    )


def bench_secondary_sort(size: int) -> Iterator[Metric]:
    """Twenty visits per visitor, no two in the same second."""
    visit = (
        f"printf('v%d %d /articles/%d', h % {size // 680}, 1800000000 + i * 7919 % 99999989, "
        "(h >> 32) % 50000)"
    )
    visits = generate_text("visits", visit, 34, size)
    yield compare_with_best_peer(
        "Secondary sort", make_example_command("secondary_sort", visits), jobs.sort_visits(visits)
    )


def bench_mean_word_length(size: int) -> Iterator[Metric]:
    text = TEXTS["handbook-translations"](size)
    commands = (
        make_example_command("mean_word_length", INPUT_LINK),
        jobs.compute_mean_word_length(text),
    )
    yield compare_with_best_peer(
        "Mean word length", *link_input_directory(split_into_files(text, MB), *commands)
    )


def bench_inverted_index(size: int) -> Iterator[Metric]:
    text = TEXTS["handbook-translations"](size)
    commands = make_example_command("inverted_index", INPUT_LINK), jobs.build_inverted_index(text)
    yield compare_with_best_peer(
        "Inverted index", *link_input_directory(split_into_files(text, MB), *commands)
    )


def bench_segment(size: int) -> Iterator[Metric]:
    text = CHINESE(size)
    yield compare_with_best_peer(
        "Segment",
        make_example_command("segment", text),
        *jobs.segment_text(text),
        same_output=False,
    )


def bench_sort_lines(make_text: TextFactory, size: int) -> Iterator[Metric]:
    text = make_text(size)
    yield compare_with_best_peer(
        "Sort lines", make_example_command("sort_lines", text), *jobs.sort_lines(text)
    )


CASES: dict[str, Case] = {
    "join": repeat_at_each_size(bench_join, 250 * MB),
    "secondary-sort": repeat_at_each_size(bench_secondary_sort, 250 * MB),
    "mean-word-length": repeat_at_each_size(bench_mean_word_length, 500 * MB),
    "inverted-index": repeat_at_each_size(bench_inverted_index, 250 * MB),
    "segment": repeat_at_each_size(bench_segment, 100 * MB),
    "sort-sorted": repeat_at_each_size(partial(bench_sort_lines, TEXTS["sorted"]), 500 * MB),
    "sort-urls": repeat_at_each_size(partial(bench_sort_lines, TEXTS["urls"]), 500 * MB),
}
