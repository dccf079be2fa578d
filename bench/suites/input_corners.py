"""Counting from every kind of input, and into compressed parts, on held-out texts.

Each case has those of DuckDB, ClickHouse and Polars that can read its input.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench import conversions, corpora
from bench.command import BenchmarkCommand
from bench.corners import TEXTS, compare_with_best_peer, pipe_input, repeat_at_each_size
from bench.corpora import KB, MB
from bench.metrics import Case, Metric
from bench.peers import engines, word_count
from bench.peers.engines import RESULT, quote_path
from bench.programs import make_millrace_command, make_shell_command

get_english = TEXTS["linux-doc"]


def get_chinese(size: int, language: str = "zh-CN") -> Path:
    return corpora.resize(corpora.get_handbook(language), size)


def count_with_duckdb(text: Path, table: str, line: str = "line") -> BenchmarkCommand:
    """Counts the expression `line` over the table, which holds the words of `text`."""
    query = word_count.build_duckdb_query(text, lines=f"(SELECT {line} AS line FROM {table})")
    return engines.make_duckdb_command(engines.export_from_duckdb(query))


def count_with_clickhouse(
    text: Path, table: str, line: str = "line", *, has_line_ends: bool = False
) -> BenchmarkCommand:
    words = word_count.split_in_clickhouse(text, line, has_line_ends=has_line_ends)
    query = word_count.build_clickhouse_query(text, words, lines=table)
    return engines.make_clickhouse_command(engines.export_from_clickhouse(query))


def bench_compressed_input(suffix: str, size: int) -> Iterator[Metric]:
    text = get_english(size)
    archive = conversions.compress_text(text, suffix)
    peers = [count_with_clickhouse(text, engines.scan_lines_in_clickhouse(archive))]
    if suffix in (".gz", ".zst"):
        peers += (
            count_with_duckdb(text, engines.scan_lines_in_duckdb(archive)),
            word_count.count_with_polars(text, archive),
        )
    yield compare_with_best_peer(f"From {suffix}", make_millrace_command("count", archive), *peers)


def bench_bzip2_input(size: int) -> Iterator[Metric]:
    """No peer reads bzip2, so ClickHouse reads from lbzip2, the fastest decompressor."""
    text = get_english(size)
    archive = conversions.compress_text(text, ".bz2")
    count = count_with_clickhouse(text, "file('/dev/stdin', LineAsString)")
    piped = make_shell_command(
        "lbzip2 and ClickHouse", 'lbzip2 -dc "$1" | "${@:2}"', archive, *count.argv
    )
    yield compare_with_best_peer(
        "From .bz2", make_millrace_command("count", archive), replace(piped, output=RESULT)
    )


def bench_compressed_output(suffix: str, level: int, size: int) -> Iterator[Metric]:
    """`level` is the peer's compression level that is closest to millrace's."""
    text = TEXTS["sorted"](size)
    if suffix == ".bz2":
        script = f'"$@" && lbzip2 -{level} {RESULT}'
        peer = make_shell_command(
            "ClickHouse and lbzip2", script, *word_count.count_with_clickhouse(text).argv
        )
    else:
        setting = f"output_format_compression_level = {level}"
        statement = engines.export_from_clickhouse(
            word_count.build_clickhouse_query(text), settings=setting
        )
        peer = engines.make_clickhouse_command(
            statement.replace(f"'{RESULT}'", f"'{RESULT}{suffix}'")
        )
    ours = make_millrace_command("count", "--compress", suffix[1:], "--output", "out", text)
    yield compare_with_best_peer(
        f"To {suffix}",
        replace(ours, output="out/part-*", parse_output=conversions.hash_decompressed_files),
        replace(peer, output=RESULT + suffix, parse_output=conversions.hash_decompressed_files),
    )


def bench_utf16(size: int) -> Iterator[Metric]:
    text = get_chinese(size)
    encoded = conversions.encode_text(text, "UTF-16")
    table = engines.scan_lines_in_duckdb(encoded).removesuffix(")") + ", encoding = 'utf-16')"
    yield compare_with_best_peer(
        "Chinese in UTF-16", make_millrace_command("count", encoded), count_with_duckdb(text, table)
    )


def bench_multibyte(encoding: str, language: str, size: int) -> Iterator[Metric]:
    text = get_chinese(size, language)
    encoded = conversions.encode_text(text, encoding)
    line = f"convertCharset(line, '{encoding}', 'UTF-8')"
    peer = count_with_clickhouse(text, engines.scan_lines_in_clickhouse(encoded), line)
    yield compare_with_best_peer(
        f"Chinese in {encoding}",
        make_millrace_command("count", "--encoding", encoding, encoded),
        peer,
    )


def bench_bad_bytes(size: int) -> Iterator[Metric]:
    text = get_english(size)
    corrupt = conversions.insert_invalid_bytes(text)
    peer = count_with_clickhouse(
        text, engines.scan_lines_in_clickhouse(corrupt), "toValidUTF8(line)"
    )
    yield compare_with_best_peer(
        "A bad byte every 4 KB",
        make_millrace_command("count", "--bad-bytes", "replace", corrupt),
        peer,
    )


def make_json_peers(text: Path, records: Path, field: str) -> tuple[BenchmarkCommand, ...]:
    column, _, inner = field.partition(".")
    duckdb_type = f"STRUCT({inner} VARCHAR)" if inner else "VARCHAR"
    clickhouse_type = f"Tuple({inner} String)" if inner else "String"
    name = quote_path(records)
    return (
        count_with_duckdb(
            text, f"read_ndjson({name}, columns = {{'{column}': '{duckdb_type}'}})", field
        ),
        count_with_clickhouse(
            text, f"file({name}, JSONEachRow, '{column} {clickhouse_type}')", field
        ),
        word_count.count_with_polars(text, records, field),
    )


def bench_escaped_json(size: int) -> Iterator[Metric]:
    text = get_chinese(size)
    posts = ({"id": n, "text": post} for n, post in enumerate(conversions.read_posts(text)))
    records = conversions.write_json_lines(f"{text.stem}-escaped.jsonl", posts)
    ours = make_millrace_command("count", "--field", "text", "--input-format", "jsonl", records)
    peers = make_json_peers(text, records, "text")
    yield compare_with_best_peer("From a file", ours, *peers)
    yield compare_with_best_peer("From a pipe", pipe_input(ours, records), *peers)


def bench_nested_json(suffix: str, size: int) -> Iterator[Metric]:
    text = get_english(size)
    posts = (
        {
            "id": n,
            "author": {"name": f"user{n % 997}", "score": n / 7},
            "tags": ["a", "b"],
            "post": {"lang": "en", "text": post},
        }
        for n, post in enumerate(conversions.read_posts(text))
    )
    records = conversions.write_json_lines(f"{text.stem}-nested.jsonl", posts)
    if suffix:
        records = conversions.compress_text(records, suffix)
    ours = make_millrace_command("count", "--field", "post.text", records)
    yield compare_with_best_peer(
        f"From .jsonl{suffix}", ours, *make_json_peers(text, records, "post.text")
    )


def bench_table(suffix: str, size: int) -> Iterator[Metric]:
    text = get_english(size) if suffix == ".csv" else get_chinese(size)
    records = conversions.write_table(text.stem + suffix, conversions.read_posts(text))
    rows = f"file({quote_path(records)}, CSVWithNames, 'text String')"
    if suffix == ".tsv":
        settings = "input_format_csv_allow_whitespace_or_tab_as_delimiter = 1"
        rows = f"(SELECT text FROM {rows} SETTINGS format_csv_delimiter = '\t', {settings})"
    yield compare_with_best_peer(
        f"From {suffix}",
        make_millrace_command("count", "--field", "text", records),
        count_with_duckdb(text, engines.scan_table_in_duckdb(records), "text"),
        count_with_clickhouse(text, rows, "text"),
        word_count.count_with_polars(text, records, "text"),
    )


def bench_directory(size: int) -> Iterator[Metric]:
    text = get_english(size)
    root = conversions.write_directory(
        f"{text.stem}-directory", conversions.read_articles(text, 2 * KB)
    )
    files = quote_path(root / "*/*.txt")
    yield compare_with_best_peer(
        "Files of 2 KB",
        make_millrace_command("count", root),
        count_with_duckdb(text, f"read_text({files})", "replace(content, chr(10), ' ')"),
        count_with_clickhouse(text, f"file({files}, RawBLOB)", "raw_blob", has_line_ends=True),
    )


def bench_one_line(size: int) -> Iterator[Metric]:
    text = get_chinese(size)
    line = conversions.join_lines(text)
    peer = count_with_clickhouse(text, engines.scan_lines_in_clickhouse(line))
    yield compare_with_best_peer("The text as one line", make_millrace_command("count", line), peer)


def bench_sqlite(size: int) -> Iterator[Metric]:
    text = get_english(size)
    database = conversions.write_database(f"{text.stem}.db", conversions.read_posts(text))
    ours = make_millrace_command(
        "count", "--db", f"sqlite:{database}", "--query", "SELECT text FROM posts"
    )
    peer = count_with_clickhouse(text, f"sqlite({quote_path(database)}, 'posts')", "text")
    yield compare_with_best_peer("Short rows", ours, peer)


CASES: dict[str, Case] = {
    "gzip": repeat_at_each_size(partial(bench_compressed_input, ".gz")),
    "zstd": repeat_at_each_size(partial(bench_compressed_input, ".zst")),
    "bzip2": repeat_at_each_size(bench_bzip2_input, 100 * MB),
    "xz": repeat_at_each_size(partial(bench_compressed_input, ".xz"), 250 * MB),
    "write-gzip": repeat_at_each_size(partial(bench_compressed_output, ".gz", 1), 250 * MB),
    "write-zstd": repeat_at_each_size(partial(bench_compressed_output, ".zst", 3), 250 * MB),
    "write-bzip2": repeat_at_each_size(partial(bench_compressed_output, ".bz2", 9), 50 * MB),
    "write-xz": repeat_at_each_size(partial(bench_compressed_output, ".xz", 3), 100 * MB),
    "utf-16": repeat_at_each_size(bench_utf16),
    "big5": repeat_at_each_size(partial(bench_multibyte, "Big5", "zh-TW")),
    "gb18030": repeat_at_each_size(partial(bench_multibyte, "GB18030", "zh-CN")),
    "bad-bytes": repeat_at_each_size(bench_bad_bytes),
    "escaped-json": repeat_at_each_size(bench_escaped_json),
    "nested-json": repeat_at_each_size(partial(bench_nested_json, ""), 500 * MB),
    "gzipped-json": repeat_at_each_size(partial(bench_nested_json, ".gz"), 500 * MB),
    "csv": repeat_at_each_size(partial(bench_table, ".csv")),
    "tsv": repeat_at_each_size(partial(bench_table, ".tsv"), 500 * MB),
    "directory": repeat_at_each_size(bench_directory, 100 * MB),
    "one-line": repeat_at_each_size(bench_one_line, 500 * MB),
    "sqlite": repeat_at_each_size(bench_sqlite),
}
