"""Every feature of screening, on texts that the matcher was not tuned on.

The peers match bytes only, which is their fastest mode. In the Chinese handbook and the logs that
gives millrace's hits, so the outputs are compared. In English the peers also match inside words and
are case-sensitive.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bench import corpora
from bench.command import BenchmarkCommand, digest
from bench.conversions import read_articles
from bench.corners import TEXTS, compare_with_best_peer, pipe_input, repeat_at_each_size
from bench.corpora import KB, MB
from bench.metrics import Case, Metric, compare_speed
from bench.peers import engines
from bench.peers.phrase_search import make_ripgrep_command, make_vectorscan_command, sum_counts
from bench.programs import make_example_command, make_millrace_command, make_shell_command
from bench.suites.screen import (
    count_hits_by_term,
    list_chinese_words,
    list_english_words,
    sample_terms,
)

ROWS = ("--vimgrep",)


def get_chinese(size: int) -> Path:
    return corpora.resize(corpora.get_handbook("zh-CN"), size)


def list_four_character_words() -> list[str]:
    """With terms of equal length, ripgrep's fixed replacement equals millrace's mask."""
    return [word for word in list_chinese_words() if re.fullmatch("[\u4e00-\u9fff]{4}", word)]


def get_default_terms() -> Path:
    return sample_terms(list_four_character_words, 1000)


def count_lines(files: Sequence[Path]) -> int:
    with files[0].open("rb") as rows:
        return sum(1 for _ in rows)


def make_screen_command(
    terms: Path, text: Path, *options: str | Path, parse_output: Callable[..., object]
) -> BenchmarkCommand:
    command = make_millrace_command("screen", "--terms", terms, *options, text)
    return replace(command, parse_output=parse_output, success_statuses=(0, 1))


def make_counting_peers(terms: Path, text: Path) -> tuple[BenchmarkCommand, BenchmarkCommand]:
    return make_ripgrep_command(terms, text), make_vectorscan_command(terms, text)


def bench_english_lists(size: int) -> Iterator[Metric]:
    text = TEXTS["linux-doc"](size)
    for term_count in (1, 10, 100, 1000):
        terms = sample_terms(list_english_words, term_count)
        peers = make_counting_peers(terms, text)
        yield compare_with_best_peer(
            f"A list of {term_count}", count_hits_by_term(terms, text), *peers, same_output=False
        )


def bench_chinese_lists(size: int) -> Iterator[Metric]:
    text = get_chinese(size)
    for term_count in (1, 10, 100, 1000):
        terms = sample_terms(list_four_character_words, term_count)
        yield compare_with_best_peer(
            f"A list of {term_count}",
            count_hits_by_term(terms, text),
            *make_counting_peers(terms, text),
        )
    # Here one hit spans a line break, which no peer finds. ripgrep would take far longer.
    terms = sample_terms(list_four_character_words, 30_000)
    peer = make_vectorscan_command(terms, text)
    yield compare_with_best_peer(
        "A list of 30000", count_hits_by_term(terms, text), peer, same_output=False
    )


def bench_options(size: int) -> Iterator[Metric]:
    text, terms = get_chinese(size), get_default_terms()
    peers = make_counting_peers(terms, text)
    yield compare_with_best_peer(
        "--by category",
        make_screen_command(terms, text, "--by", "category", parse_output=sum_counts),
        *peers,
    )
    allowing = count_hits_by_term(
        terms, text, "--allow", str(sample_terms(list_four_character_words, 100))
    )
    yield compare_with_best_peer(
        "--allow", replace(allowing, name="millrace"), *peers, same_output=False
    )
    yield compare_with_best_peer(
        "--loose", count_hits_by_term(terms, text, "--loose"), *peers, same_output=False
    )
    yield compare_with_best_peer(
        "--report", count_hits_by_term(terms, text, "--report", "report.html"), *peers
    )
    job = make_example_command("listed_terms", text).argv
    script = 'ln -s "$1" terms.txt && exec "${@:2}"'
    yield compare_with_best_peer(
        "As a user's job",
        replace(make_shell_command("job", script, terms, *job), parse_output=sum_counts),
        *peers,
    )

    symbols = corpora.get_text_corpus(
        "terms-with-symbols.txt", lambda: [terms.read_bytes(), "🍇\n".encode()]
    )
    yield compare_with_best_peer(
        "An emoji among the terms",
        count_hits_by_term(symbols, text),
        *make_counting_peers(symbols, text),
    )


def bench_outputs(size: int) -> Iterator[Metric]:
    text, terms = get_chinese(size), get_default_terms()
    rows = replace(make_ripgrep_command(terms, text, ROWS), parse_output=count_lines)
    yield compare_with_best_peer(
        "Hit rows", make_screen_command(terms, text, parse_output=count_lines), rows
    )
    masking = make_screen_command(
        terms, text, "--by", "term", "--mask", "masked", parse_output=digest
    )
    replacing = replace(
        make_ripgrep_command(terms, text, ("--passthru", "--replace=****")), parse_output=digest
    )
    yield compare_with_best_peer("--mask", replace(masking, output="masked/*"), replacing)


def bench_dense_hits(size: int) -> Iterator[Metric]:
    text = TEXTS["web-logs"](size)
    terms = corpora.get_text_corpus("terms-in-logs.txt", lambda: [b"articles\nMozilla"])
    yield compare_with_best_peer(
        "--by term", count_hits_by_term(terms, text), *make_counting_peers(terms, text)
    )
    rows = replace(make_ripgrep_command(terms, text, ROWS), parse_output=count_lines)
    yield compare_with_best_peer(
        "Hit rows", make_screen_command(terms, text, parse_output=count_lines), rows
    )
    as_csv = make_screen_command(
        terms, text, "--format", "csv", parse_output=lambda files: count_lines(files) - 1
    )
    yield compare_with_best_peer("Hit rows as CSV", as_csv, rows)
    as_json = make_screen_command(terms, text, "--format", "json", parse_output=count_lines)
    yield compare_with_best_peer(
        "Hit rows as JSON", as_json, make_ripgrep_json_command(terms, text)
    )


def make_ripgrep_json_command(terms: Path, text: Path) -> BenchmarkCommand:
    def matches(files: Sequence[Path]) -> object:
        return json.loads(files[0].read_bytes().splitlines()[-1])["data"]["stats"]["matches"]

    return replace(make_ripgrep_command(terms, text, ("--json",)), parse_output=matches)


def make_extraction_pipeline(terms: Path, records: Path) -> BenchmarkCommand:
    """JSON may hold its text as escapes, so DuckDB extracts the field for ripgrep."""
    table = f"read_ndjson({engines.quote_path(records)}, columns = {{'text': 'VARCHAR'}})"
    query = f"COPY (FROM {table}) TO '/dev/stdout' (FORMAT csv, QUOTE '', ESCAPE '', HEADER false)"
    extract, search = (
        engines.make_duckdb_command(query).argv,
        make_ripgrep_command(terms, Path("-")).argv,
    )
    script = f'"${{@:1:{len(extract)}}}" | "${{@:{len(extract) + 1}}}"'
    pipeline = make_shell_command("DuckDB and ripgrep", script, *extract, *search)
    return replace(pipeline, parse_output=sum_counts, success_statuses=(0, 1))


def bench_sources(size: int) -> Iterator[Metric]:
    text, terms = get_chinese(size), get_default_terms()
    piped = (
        pipe_input(count_hits_by_term(terms, text), text),
        pipe_input(make_ripgrep_command(terms, text), text),
    )
    yield compare_with_best_peer("From a pipe", *piped)

    def write_records(path: Path) -> None:
        with path.open("w", encoding="utf-8") as file:
            for index, article in enumerate(read_articles(text, KB)):
                print(json.dumps({"id": index, "text": article}, ensure_ascii=False), file=file)

    records = corpora.get_corpus(f"{text.stem}.jsonl", write_records)
    field = count_hits_by_term(terms, records, "--field", "text")
    yield compare_with_best_peer("--field", field, make_extraction_pipeline(terms, records))
    yield compare_speed(
        "--field, against unparsed bytes", field, make_vectorscan_command(terms, records)
    )


def bench_directory(size: int) -> Iterator[Metric]:
    text, terms = get_chinese(size), get_default_terms()

    def write(directory: Path) -> None:
        for index, article in enumerate(read_articles(text, 4 * KB)):
            path = directory / f"{index // 1000:03}" / f"{index}.txt"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(article.encode())

    directory = corpora.get_corpus(f"{text.stem}-articles", write)
    by_document = make_screen_command(terms, directory, "--by", "document", parse_output=sum_counts)
    yield compare_with_best_peer(
        "--by document", by_document, make_ripgrep_command(terms, directory)
    )


CASES: dict[str, Case] = {
    "english-lists": repeat_at_each_size(bench_english_lists),
    "chinese-lists": repeat_at_each_size(bench_chinese_lists),
    "options": repeat_at_each_size(bench_options),
    "outputs": repeat_at_each_size(bench_outputs),
    "dense-hits": repeat_at_each_size(bench_dense_hits, max_size=200 * MB),
    "sources": repeat_at_each_size(bench_sources),
    "directory": repeat_at_each_size(bench_directory, max_size=200 * MB),
}
