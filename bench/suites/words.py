"""Unicode words, Chinese, groups and n-grams."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from bench import conversions, corpora
from bench.command import BenchmarkCommand, Measurement
from bench.corpora import GB, MB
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
from bench.programs import CORES, make_millrace_command

# Unicode's rules for lower-case ASCII, which is all that the English corpora hold.
_SEGMENT = "[a-z]+(?:[.'][a-z]+)*|[0-9]+(?:[.,;'][0-9]+)*"
ASCII_WORD = f"_*(?:{_SEGMENT})(?:{_SEGMENT}|_)*"


def compare_throughput(
    title: str, ours: BenchmarkCommand, peer: BenchmarkCommand, *sizes: int, target: int
) -> Metric:
    """Compares bytes per second, because `peer` is too slow for an input as large as `ours`."""

    def compute(runs: Sequence[Measurement]) -> Result:
        our_rate, peer_rate = (
            size / MB / run.seconds for size, run in zip(sizes, runs, strict=True)
        )
        return Result(
            our_rate / peer_rate, f"{our_rate:.0f} MB/s", f"{peer.name} {peer_rate:.2f} MB/s"
        )

    return Metric(title, (ours, peer), compute, min_value=target, same_output=False)


def bench_chinese(settings: Settings) -> Iterator[Metric]:
    text = corpora.resize(corpora.get_chinese(), settings.size(250 * MB))
    ours = make_millrace_command("count", "--words", "unicode", text)
    # Whole copies of the corpus, so that both have the same mixture of prose and markup.
    copies = max(1, round(4 * settings.scale))
    peer_text = corpora.resize(corpora.get_chinese(), copies * corpora.get_chinese().stat().st_size)
    sizes = text.stat().st_size, peer_text.stat().st_size
    title = "Throughput against jieba with a Counter"
    yield compare_throughput(
        title, ours, word_count.count_with_jieba("jieba", peer_text, 1), *sizes, target=100
    )
    title = "Speed against rjieba on all cores"
    yield compare_speed(
        title,
        ours,
        word_count.count_with_jieba("rjieba", text, CORES),
        min_value=4,
        same_output=False,
    )


def bench_groups(group_count: int, settings: Settings) -> Iterator[Metric]:
    text = corpora.resize(corpora.get_gcide(), settings.size(200 * MB))
    rng = random.Random(1)
    records = conversions.write_json_lines(
        f"{text.stem}-{group_count}-groups.jsonl",
        (
            {"author": f"user{rng.randrange(group_count)}", "text": " ".join(article.split())}
            for article in conversions.read_articles(text)
        ),
    )
    path = engines.quote_path(records)
    grouping = "GROUP BY author, word HAVING word <> '' ORDER BY author, word"
    duckdb_query = (
        "SELECT author, word, count(*) "
        "FROM (SELECT author, unnest(string_split(text, ' ')) AS word "
        f"FROM read_ndjson({path}, columns = {{author: 'VARCHAR', text: 'VARCHAR'}})) {grouping}"
    )
    clickhouse_query = (
        "SELECT author, arrayJoin(splitByChar(' ', text)) AS word, count() "
        f"FROM file({path}, JSONEachRow, 'author String, text String') {grouping}"
    )
    yield compare_speed(
        "Speed against the faster of DuckDB and ClickHouse",
        make_millrace_command("count", "--field", "text", "--group-by", "author", records),
        engines.make_duckdb_command(engines.export_from_duckdb(duckdb_query)),
        engines.make_clickhouse_command(
            engines.export_from_clickhouse(
                clickhouse_query, settings="input_format_parallel_parsing = 1"
            )
        ),
        min_value=3,
    )


def bench_english(source: Path, settings: Settings) -> Iterator[Metric]:
    text = corpora.resize(source, settings.size(GB))
    ours = make_millrace_command(
        "count", "--words", "unicode", "-i", text, name="--words unicode -i"
    )
    plain = make_millrace_command("count", text, name="whitespace")
    title = "Time against the whitespace count"
    yield compare_time(title, ours, plain, max_value=1.6, same_output=False)
    query = word_count.build_duckdb_query(
        text, f"regexp_extract_all(lower(line), $${ASCII_WORD}$$)"
    )
    peer = engines.make_duckdb_command(engines.export_from_duckdb(query))
    yield compare_speed("Speed against DuckDB's regular expression", ours, peer, min_value=10)


def bench_trigrams(settings: Settings) -> Iterator[Metric]:
    text = corpora.resize(corpora.get_linux_source(), settings.size(500 * MB))
    options = "count", "--ngram", "3", "--top", "100", text
    words = f"list_filter({word_count.split_in_duckdb(text)}, lambda word: word <> '')"
    query = (
        "SELECT unnest(w[:-3]) || ' ' || unnest(w[2:-2]) || ' ' || unnest(w[3:]) AS gram "
        f"FROM (SELECT {words} AS w FROM {engines.scan_lines_in_duckdb(text)}) WHERE len(w) >= 3"
    )
    query = (
        f"SELECT gram, count(*) AS n FROM ({query}) GROUP BY gram ORDER BY n DESC, gram LIMIT 100"
    )
    peer = engines.make_duckdb_command(engines.export_from_duckdb(query))
    yield compare_speed("Speed against DuckDB", make_millrace_command(*options), peer, min_value=4)
    bounded = make_millrace_command(*options, "--memory", "256M", name="--memory 256M")
    yield compare_speed("The same under --memory 256M", bounded, peer)
    yield report_peak_memory("Peak memory under --memory 256M", bounded, max_mib=256 + 32)


CASES: dict[str, Case] = {
    "chinese": bench_chinese,
    "10-groups": lambda settings: bench_groups(10, settings),
    "100000-groups": lambda settings: bench_groups(100_000, settings),
    "bible": lambda settings: bench_english(corpora.get_bible(), settings),
    "gcide": lambda settings: bench_english(corpora.get_gcide(), settings),
    "trigrams": bench_trigrams,
}
