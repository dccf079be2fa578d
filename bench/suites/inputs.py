"""Counting words in compressed files, records, other encodings and directories."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench import conversions, corpora
from bench.command import BenchmarkCommand
from bench.corpora import GB, KB
from bench.metrics import Case, Metric, Settings, compare_speed, compare_time
from bench.peers import engines, word_count
from bench.programs import make_millrace_command, record_version


def get_prose(settings: Settings) -> Path:
    return corpora.resize(corpora.get_gcide(), settings.size(GB))


def discard_output(name: str, *command: str | Path) -> BenchmarkCommand:
    record_version(command[0], "--version")
    return BenchmarkCommand(
        name, ("sh", "-c", '"$@" > /dev/null', name, *command), parse_output=None
    )


def compare_with_plain_text(ours: BenchmarkCommand, text: Path) -> Metric:
    plain = make_millrace_command("count", text, name="plain text")
    return compare_time("Time against our count of the plain text", ours, plain)


def bench_gzip(settings: Settings) -> Iterator[Metric]:
    text = get_prose(settings)
    archive = conversions.compress_text(text, ".gz")
    ours = make_millrace_command("count", archive)
    alone = discard_output("gzip -dc", "gzip", "-dc", archive)
    yield compare_time("Time against decompressing alone", ours, alone, max_value=0.5)
    yield compare_with_plain_text(ours, text)


def bench_zstd(settings: Settings) -> Iterator[Metric]:
    text = get_prose(settings)
    archive = conversions.compress_text(text, ".zst")
    steps = (
        discard_output("zstd -dc", "zstd", "-dc", archive),
        make_millrace_command("count", text, name="plain text"),
    )
    ours = make_millrace_command("count", archive)
    yield compare_time("Time against decompressing, then counting", ours, *steps, max_value=1)


def compare_with_duckdb(records: Path, table: str, text: Path) -> Iterator[Metric]:
    """`table` reads the records in DuckDB, and `text` is what their `text` fields hold."""
    lines = f"(SELECT replace(text, chr(10), ' ') AS line FROM {table})"
    query = word_count.build_duckdb_query(text, lines=lines)
    ours = make_millrace_command("count", "--field", "text", records)
    peer = engines.make_duckdb_command(engines.export_from_duckdb(query))
    yield compare_speed("Speed against DuckDB", ours, peer, min_value=5)
    yield compare_with_plain_text(ours, text)


def bench_json_lines(settings: Settings) -> Iterator[Metric]:
    text = get_prose(settings)
    articles = (
        {"id": n, "text": article} for n, article in enumerate(conversions.read_articles(text))
    )
    records = conversions.write_json_lines(f"{text.stem}.jsonl", articles)
    table = f"read_ndjson({engines.quote_path(records)}, columns = {{'text': 'VARCHAR'}})"
    yield from compare_with_duckdb(records, table, text)


def bench_csv(settings: Settings, line_breaks: bool) -> Iterator[Metric]:
    """DuckDB's parallel reader fails on the file whose quoted cells hold line breaks."""
    text = get_prose(settings)
    if line_breaks:
        records = conversions.write_table(f"{text.stem}.csv", conversions.read_articles(text))
    else:
        records = conversions.write_table(f"{text.stem}-flat.csv", conversions.read_posts(text, KB))
    yield from compare_with_duckdb(
        records, engines.scan_table_in_duckdb(records, not line_breaks), text
    )


def bench_gb18030(settings: Settings) -> Iterator[Metric]:
    text = corpora.resize(corpora.get_chinese(), settings.size(GB))
    encoded = conversions.encode_text(text, "GB18030")
    ours = make_millrace_command("count", "--encoding", "GB18030", encoded)
    alone = discard_output("iconv", "iconv", "-f", "GB18030", "-t", "UTF-8", encoded)
    yield compare_speed("Speed against decoding alone", ours, alone, min_value=1)
    yield compare_with_plain_text(ours, text)


def bench_small_files(settings: Settings) -> Iterator[Metric]:
    file_count = settings.size(200_000)
    text = corpora.resize(corpora.get_gcide(), file_count * 2500)
    directory = conversions.write_directory(
        f"articles-{file_count}", conversions.read_articles(text, 2 * KB), file_count
    )
    record_version("rg", "--version")
    search = BenchmarkCommand(
        "rg -c",
        ("rg", "--no-ignore", "-c", "millrace", directory),
        parse_output=None,
        success_statuses=(0, 1),
    )
    yield compare_time(
        "Time against searching alone",
        make_millrace_command("count", directory),
        search,
        max_value=1.5,
    )


def bench_startup(_: Settings) -> Iterator[Metric]:
    ours = make_millrace_command("count", corpora.take_lines(corpora.get_bible(), 10))
    idle = engines.make_duckdb_command("SELECT 1")
    baseline = BenchmarkCommand(idle.name, idle.argv, parse_output=None)
    yield compare_time("Time against starting and quitting", ours, baseline, max_value=0.5)


CASES: dict[str, Case] = {
    "gzip": bench_gzip,
    "zstd": bench_zstd,
    "json-lines": bench_json_lines,
    "csv": partial(bench_csv, line_breaks=False),
    "csv-line-breaks": partial(bench_csv, line_breaks=True),
    "gb18030": bench_gb18030,
    "small-files": bench_small_files,
    "ten-lines": bench_startup,
}
