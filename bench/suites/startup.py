"""Starting, reading a tiny file and exiting."""

from collections.abc import Iterator
from functools import partial

from bench import corpora
from bench.command import BenchmarkCommand
from bench.metrics import Case, Metric, Settings, compare_time
from bench.programs import make_millrace_command, record_version


def bench_against_ripgrep(_: Settings, subcommand: str) -> Iterator[Metric]:
    text = corpora.take_lines(corpora.get_bible(), 10)
    terms = corpora.get_text_corpus("one-term.txt", lambda: [b"firmament\n"])
    options = ("--terms", terms) if subcommand == "screen" else ()
    argv = make_millrace_command(subcommand, *options, text).argv
    record_version("rg", "--version")
    yield compare_time(
        "Time against ripgrep",
        BenchmarkCommand("millrace", argv, parse_output=None, success_statuses=(0, 1)),
        BenchmarkCommand(
            "ripgrep", ("rg", "-F", "-f", terms, text), parse_output=None, success_statuses=(0, 1)
        ),
        max_value=1.5,
    )


CASES: dict[str, Case] = {
    "count": partial(bench_against_ripgrep, subcommand="count"),
    "screen": partial(bench_against_ripgrep, subcommand="screen"),
}
