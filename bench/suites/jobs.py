"""Jobs written on the public API: the programs in examples/."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench import corpora
from bench.corpora import GB, MB
from bench.directories import INPUT_LINK, link_input_directory, split_into_files
from bench.metrics import Case, Metric, Settings, compare_speed, compare_time
from bench.peers import hadoop, jobs
from bench.programs import make_example_command, make_millrace_command


def compare_with_count_command(text: Path) -> Iterator[Metric]:
    command = make_millrace_command("count", text)
    by_block, by_line = (
        make_example_command("wordcount", text),
        make_example_command("wordcount_by_line", text),
    )
    yield compare_time("Time against millrace count, by block", by_block, command, max_value=1.1)
    yield compare_time("Time against millrace count, by line", by_line, command, max_value=1.6)


def bench_bible(settings: Settings) -> Iterator[Metric]:
    return compare_with_count_command(corpora.resize(corpora.get_bible(), settings.size(GB)))


def bench_gcide(settings: Settings) -> Iterator[Metric]:
    return compare_with_count_command(corpora.resize(corpora.get_gcide(), settings.size(GB)))


def bench_no_combiner(settings: Settings) -> Iterator[Metric]:
    text = corpora.resize(corpora.get_gcide(), settings.size(GB))
    ours = make_example_command("wordcount_no_combiner", text)
    yield compare_time("Time against millrace count", ours, make_millrace_command("count", text))
    if settings.hadoop:
        peer = hadoop.make_word_count_command(text, combiner=False)
        yield compare_speed("Speed against the same job on Hadoop", ours, peer, min_value=15)


def bench_sort_lines(settings: Settings) -> Iterator[Metric]:
    text = corpora.resize(corpora.get_gcide(), settings.size(GB))
    # The input fits in 8G; 256M makes both programs spill.
    for memory in ("8G", "256M"):
        ours = replace(
            make_example_command("sort_lines", "--memory", memory, text), name=f"ours in {memory}"
        )
        peer = jobs.make_sort_command(text, memory)
        yield compare_speed(f"Speed against sort, both in {memory}", ours, peer, min_value=2)


def bench_inverted_index(settings: Settings) -> Iterator[Metric]:
    text = corpora.resize(corpora.get_linux_source(), settings.size(500 * MB))
    commands = make_example_command("inverted_index", INPUT_LINK), jobs.build_inverted_index(text)
    title = "Speed against ClickHouse, on the Linux source in 1 MB files"
    yield compare_speed(
        title, *link_input_directory(split_into_files(text, MB), *commands), min_value=2
    )


CASES: dict[str, Case] = {
    "wordcount-bible": bench_bible,
    "wordcount-gcide": bench_gcide,
    "no-combiner": bench_no_combiner,
    "sort-lines": bench_sort_lines,
    "inverted-index": bench_inverted_index,
}
