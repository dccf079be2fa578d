"""Counting within a memory budget."""

import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from bench import corpora
from bench.cache import log_message, run_command
from bench.command import BenchError, BenchmarkCommand, Measurement, digest, run_once
from bench.metrics import (
    Case,
    Metric,
    Result,
    Settings,
    compare_speed,
    compare_time,
    report_peak_memory,
)
from bench.peers import engines, word_count
from bench.programs import (
    CORES,
    build_program,
    make_millrace_command,
    make_shell_command,
    record_version,
)

# The result of --search for the pinned DuckDB with two threads, on the whole Linux source.
DUCKDB_MIN_MEMORY_MB = 224


def count_with_budget(mib: int, text: Path, name: str = "") -> BenchmarkCommand:
    return make_millrace_command(
        "count", "--memory", f"{mib}M", text, name=name or f"--memory {mib}M"
    )


def check_peak_memory(mib: int, text: Path) -> Metric:
    title = f"Peak memory under --memory {mib}M"
    return report_peak_memory(title, count_with_budget(mib, text), max_mib=mib + 32)


def check_linear_scaling(mib: int, text: Path) -> Metric:
    tenth = count_with_budget(mib, corpora.scale_corpus(text, 0.1), "a tenth")
    title = f"Time against a tenth of the input, under --memory {mib}M"
    return compare_time(title, count_with_budget(mib, text), tenth, max_value=12, same_output=False)


def find_min_duckdb_limit(text: Path) -> int:
    limits = count(32, 32)
    while True:
        limit = next(limits)
        try:
            run_once(word_count.count_with_duckdb(text, memory_mb=limit))
        except BenchError as error:
            if "Out of Memory" not in str(error):
                raise
            log_message(f"DuckDB does not finish in {limit} MB")
        else:
            return limit


def bench_linux(settings: Settings) -> Iterator[Metric]:
    text = corpora.scale_corpus(corpora.get_linux_source(), settings.scale)
    ours, unlimited = count_with_budget(128, text), make_millrace_command("count", text)
    yield compare_time("Time under --memory 128M against no limit", ours, unlimited, max_value=1.5)
    limit = find_min_duckdb_limit(text) if settings.search else DUCKDB_MIN_MEMORY_MB
    peer = word_count.count_with_duckdb(text, memory_mb=limit)
    yield compare_speed("Speed against DuckDB at its smallest limit", ours, peer, min_value=4)
    yield check_linear_scaling(128, text)
    yield check_peak_memory(128, text)
    yield compare_time(
        "Time under --memory 64M against no limit", count_with_budget(64, text), unlimited
    )
    yield check_peak_memory(64, text)


def bench_many_threads(settings: Settings) -> Iterator[Metric]:
    """Each thread count gets the smallest memory budget that supports it."""
    text = corpora.scale_corpus(corpora.get_linux_source(), settings.scale)
    two = make_millrace_command("count", "--threads", "2", text, name="two threads")

    def compare_cpu_time(runs: Sequence[Measurement]) -> Result:
        many, few = (run.cpu_seconds for run in runs)
        return Result(many / few, f"{many:.2f} s of CPU", f"two threads {few:.2f} s")

    for threads, mib in ((16, 350), (64, 1350)):
        options = "--threads", str(threads), "--memory", f"{mib}M"
        ours = make_millrace_command("count", *options, text, name=f"{threads} threads")
        yield Metric(f"Work of {threads} threads against two", (ours, two), compare_cpu_time)
        yield report_peak_memory(f"Their peak memory under --memory {mib}M", ours, max_mib=mib + 32)


def generate_distinct_words(line_count: int) -> Path:
    """Returns `line_count` distinct 10-character words, one per line, in pseudorandom order."""
    # Multiplying by an odd number and the xorshift are both bijections on 40-bit integers.
    scrambled = f"SELECT range::UBIGINT * 15485863013 % {2**40} AS x FROM range({line_count})"
    query = f"SELECT printf('%010x', xor(x, x >> 20)) FROM ({scrambled})"

    def write(path: Path) -> None:
        run_command(
            *engines.make_duckdb_command(engines.export_from_duckdb(query)).argv, cwd=path.parent
        )
        path.with_name(engines.RESULT).rename(path)

    return corpora.get_corpus(f"distinct-{line_count}.txt", write)


def hash_uniq_output(files: Sequence[Path]) -> str:
    """Swaps the columns of `uniq -c` into millrace's order, outside the timed run."""
    swapped = files[0].with_name("swapped")
    with swapped.open("wb") as output:
        subprocess.run(["awk", r'{ print $2 "\t" $1 }', *files], stdout=output, check=True)
    return digest([swapped])


def bench_distinct_words(settings: Settings) -> Iterator[Metric]:
    text = generate_distinct_words(settings.size(100_000_000))
    record_version("sort", "--version")
    script = f'export LC_ALL=C; sort -S256M --parallel={CORES} "$1" | uniq -c'
    peer = replace(
        make_shell_command("sort | uniq -c", script, text), parse_output=hash_uniq_output
    )
    yield compare_speed(
        "Speed against sort, both in 256 MiB", count_with_budget(256, text), peer, min_value=4
    )
    yield check_linear_scaling(256, text)
    yield check_peak_memory(256, text)


def bench_one_word(settings: Settings) -> Iterator[Metric]:
    copies = settings.size(2**32 + 1000)
    script = 'head -c "$1" <(yes a) | "$2" count --memory 64M'
    stream = make_shell_command(
        "millrace on a pipe", script, str(2 * copies), build_program("millrace")
    )
    ours = replace(stream, parse_output=lambda files: files[0].read_text())

    def compute_error(runs: Sequence[Measurement]) -> Result:
        counted = int(str(runs[0].result).removeprefix("a\t"))
        if counted != copies:
            raise BenchError(f"counted {counted} of {copies} copies")
        return Result(counted - copies, f"{counted:,} counted", f"{copies:,} sent")

    yield Metric("Error in the count of one word", [ours], compute_error, max_value=0, unit="")


CASES: dict[str, Case] = {
    "linux": bench_linux,
    "many-threads": bench_many_threads,
    "distinct-words": bench_distinct_words,
    "one-word": bench_one_word,
}
