"""Each option of `count`, and the usual combinations.

The peer is ClickHouse where it can do the job: it is the fastest at the plain count of these texts.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench import corpora
from bench.command import BenchmarkCommand
from bench.corners import (
    TEXTS,
    TextFactory,
    compare_with_best_peer,
    pipe_input,
    repeat_at_each_size,
)
from bench.corpora import MB
from bench.directories import INPUT_LINK, link_input_directory, split_into_files
from bench.metrics import Case, Metric
from bench.peers import engines, word_count
from bench.peers.word_count import BY_COUNT
from bench.programs import CORES, make_millrace_command
from bench.translations import CHINESE, JAPANESE, RUSSIAN, THAI

UNICODE = "--words", "unicode"
# This treats every non-ASCII character as a letter, so it does less work than millrace.
SPLIT_AT_ASCII = "splitByNonAlpha(line)"


def count_with_clickhouse(
    text: Path, words: str = "", having: str = "1", order: str = "word"
) -> BenchmarkCommand:
    query = word_count.build_clickhouse_query(text, words, having, order)
    return engines.make_clickhouse_command(engines.export_from_clickhouse(query))


def get_stop_list() -> Path:
    def list_most_frequent() -> Iterator[bytes]:
        counts = Counter(re.findall(rb"[a-z]+", corpora.get_bible().read_bytes()))
        yield from (word + b"\n" for word, _ in counts.most_common(500))

    return corpora.get_text_corpus("stop-words.txt", list_most_frequent)


def build_stop_word_filter() -> str:
    return f"word NOT IN (SELECT line FROM {engines.scan_lines_in_clickhouse(get_stop_list())})"


def get_user_dictionary() -> Path:
    """The 20,000 most frequent four-character strings in another text, as if they were names."""

    def list_most_frequent() -> Iterator[bytes]:
        counts = Counter(re.findall("[一-鿿]{4}", corpora.get_chinese().read_text("utf-8")))
        yield from (f"{word}\n".encode() for word, _ in counts.most_common(20_000))

    return corpora.get_text_corpus("user-dictionary.txt", list_most_frequent)


def bench_letters(text: Path) -> Iterator[Metric]:
    peer = count_with_clickhouse(text, having="match(word, '^[a-zA-Z]+$')")
    yield compare_with_best_peer(
        "--words letters", make_millrace_command("count", "--words", "letters", text), peer
    )


def bench_spaced_scripts(text: Path) -> Iterator[Metric]:
    ours = make_millrace_command("count", *UNICODE, text)
    yield compare_with_best_peer(
        "--words unicode", ours, count_with_clickhouse(text, SPLIT_AT_ASCII), same_output=False
    )


def bench_unspaced_script(locale: str, text: Path) -> Iterator[Metric]:
    peer = count_with_clickhouse(text, f"tokens(line, 'icu', '{locale}')")
    yield compare_with_best_peer(
        "--words unicode", make_millrace_command("count", *UNICODE, text), peer, same_output=False
    )


def bench_dictionary(text: Path) -> Iterator[Metric]:
    ours = make_millrace_command("count", *UNICODE, "--dictionary", get_user_dictionary(), text)
    peer = word_count.count_with_jieba("rjieba", text, CORES)
    yield compare_with_best_peer("--dictionary, against none", ours, peer, same_output=False)


def bench_ascii_delimiter(text: Path) -> Iterator[Metric]:
    peer = count_with_clickhouse(text, "splitByChar('/', line)", "word != ''")
    yield compare_with_best_peer(
        "--delimiter /", make_millrace_command("count", "-d", "/", text), peer
    )


def bench_chinese_delimiters(text: Path) -> Iterator[Metric]:
    commas = "replaceAll(replaceAll(line, '。', '，'), '、', '，')"
    peer = count_with_clickhouse(text, f"splitByString('，', {commas})", "word != ''")
    yield compare_with_best_peer(
        "--delimiter ，。、", make_millrace_command("count", "-d", "，。、", text), peer
    )


def bench_ignore_case(text: Path) -> Iterator[Metric]:
    """The peer lowercases each distinct word once, which only approximates case folding."""
    counts = word_count.build_clickhouse_query(text)
    query = f"SELECT lowerUTF8(word) AS low, sum(n) FROM ({counts}) GROUP BY low ORDER BY low"
    peer = engines.make_clickhouse_command(engines.export_from_clickhouse(query))
    yield compare_with_best_peer(
        "-i", make_millrace_command("count", "-i", text), peer, same_output=False
    )


def bench_filters(text: Path) -> Iterator[Metric]:
    for options, having in (
        (("--stop-words", get_stop_list()), build_stop_word_filter()),
        (("--min-length", "4"), "lengthUTF8(word) >= 4"),
        (("--min-count", "50"), "n >= 50"),
    ):
        yield compare_with_best_peer(
            options[0],
            make_millrace_command("count", *options, text),
            count_with_clickhouse(text, having=having),
        )


def bench_keywords(text: Path) -> Iterator[Metric]:
    ours = make_millrace_command(
        "count", *UNICODE, "-i", "--stop-words", get_stop_list(), "--top", "100", text
    )
    peer = count_with_clickhouse(
        text, "splitByNonAlpha(lower(line))", build_stop_word_filter(), f"{BY_COUNT} LIMIT 100"
    )
    title = "--words unicode -i --stop-words --top"
    yield compare_with_best_peer(title, ours, peer, same_output=False)
    yield compare_with_best_peer(
        "The same from a pipe", pipe_input(ours, text), peer, same_output=False
    )


def build_bigram_expression(words: str) -> str:
    return f"arrayMap((a, b) -> concat(a, ' ', b), arrayPopBack({words} AS w), arrayPopFront(w))"


def bench_bigrams(text: Path) -> Iterator[Metric]:
    peer = count_with_clickhouse(
        text, build_bigram_expression(word_count.split_in_clickhouse(text))
    )
    yield compare_with_best_peer(
        "--ngram 2", make_millrace_command("count", "--ngram", "2", text), peer
    )


def bench_key_phrases(text: Path) -> Iterator[Metric]:
    ours = make_millrace_command(
        "count",
        *UNICODE,
        "-i",
        "--stop-words",
        get_stop_list(),
        "--ngram",
        "2",
        "--top",
        "100",
        text,
    )
    words = f"arrayFilter(word -> {build_stop_word_filter()}, splitByNonAlpha(lower(line)))"
    peer = count_with_clickhouse(
        text, build_bigram_expression(words), order=f"{BY_COUNT} LIMIT 100"
    )
    yield compare_with_best_peer(
        "--words unicode -i --stop-words --ngram 2 --top", ours, peer, same_output=False
    )


def bench_documents(text: Path) -> Iterator[Metric]:
    for label, file_size in (("1 MB", MB), ("10 KB", MB // 100)):
        query = (
            f"SELECT arrayJoin({word_count.split_in_clickhouse(text)}) AS word, count(), "
            "uniqExact(cityHash64(_file)) "
            f"FROM {engines.scan_lines_in_clickhouse(INPUT_LINK / '*')} "
            "GROUP BY word ORDER BY word"
        )
        commands = link_input_directory(
            split_into_files(text, file_size),
            make_millrace_command("count", "--documents", INPUT_LINK),
            engines.make_clickhouse_command(engines.export_from_clickhouse(query)),
        )
        yield compare_with_best_peer(f"--documents, in files of {label}", *commands)


def bench_ranking(text: Path) -> Iterator[Metric]:
    by_count = make_millrace_command("count", "--sort", "count", text)
    yield compare_with_best_peer(
        "--sort count", by_count, count_with_clickhouse(text, order=BY_COUNT)
    )
    top = word_count.count_with_clickhouse(text, top=100)
    yield compare_with_best_peer("--top", make_millrace_command("count", "--top", "100", text), top)
    page = make_millrace_command("count", "--top", "100", "--report", "page.html", text)
    yield compare_with_best_peer("--top --report, against --top", page, top)


def hash_without_quotes(files: Sequence[Path]) -> int:
    """Ignores the header and the formula escaping, which only millrace writes."""
    return hash(
        files[0].read_bytes().removeprefix("\ufeffword,count\n".encode()).translate(None, b"'\"")
    )


def bench_formats(text: Path) -> Iterator[Metric]:
    query = f"SELECT word, n AS count FROM ({word_count.build_clickhouse_query(text)})"
    settings = "output_format_json_escape_forward_slashes = 0"
    for name, peer_format in (("csv", "CSV"), ("json", "JSONEachRow")):
        peer = engines.make_clickhouse_command(
            engines.export_from_clickhouse(query, peer_format, settings)
        )
        commands = make_millrace_command("count", "--format", name, text), peer
        yield compare_with_best_peer(
            f"--format {name}",
            *(replace(each, parse_output=hash_without_quotes) for each in commands),
        )


def hash_unordered_lines(files: Sequence[Path]) -> int:
    return sum(sum(map(hash, path.read_bytes().splitlines())) for path in files)


def bench_other_settings(text: Path) -> Iterator[Metric]:
    """The peer writes one file and has no memory limit."""
    peer = replace(word_count.count_with_clickhouse(text), parse_output=hash_unordered_lines)
    parts = replace(
        make_millrace_command("count", "-r", "8", "-o", "out", text), output="out/part-*"
    )
    for title, ours in (
        ("-r 8 -o", parts),
        ("--memory 64M", make_millrace_command("count", "--memory", "64M", text)),
        ("--report", make_millrace_command("count", "--report", "page.html", text)),
    ):
        yield compare_with_best_peer(title, replace(ours, parse_output=hash_unordered_lines), peer)


def make_case(
    make_text: TextFactory, metrics: Callable[[Path], Iterator[Metric]], max_size: int = 500 * MB
) -> Case:
    return repeat_at_each_size(lambda size: metrics(make_text(size)), max_size)


CASES: dict[str, Case] = {
    "letters": make_case(TEXTS["linux-doc"], bench_letters),
    "mixed-scripts": make_case(TEXTS["handbook-translations"], bench_spaced_scripts),
    "russian": make_case(RUSSIAN, bench_spaced_scripts),
    "japanese": make_case(JAPANESE, partial(bench_unspaced_script, "ja"), 100 * MB),
    "thai": make_case(THAI, partial(bench_unspaced_script, "th"), 100 * MB),
    "dictionary": make_case(CHINESE, bench_dictionary, 100 * MB),
    "ascii-delimiter": make_case(TEXTS["web-logs"], bench_ascii_delimiter),
    "chinese-delimiters": make_case(CHINESE, bench_chinese_delimiters),
    "ignore-case": make_case(TEXTS["handbook-translations"], bench_ignore_case),
    "ignore-case-russian": make_case(RUSSIAN, bench_ignore_case),
    "filters": make_case(TEXTS["linux-doc"], bench_filters),
    "keywords": make_case(TEXTS["linux-doc"], bench_keywords),
    "bigrams": make_case(TEXTS["handbook-translations"], bench_bigrams),
    "key-phrases": make_case(TEXTS["linux-doc"], bench_key_phrases, 250 * MB),
    "documents": make_case(TEXTS["linux-doc"], bench_documents, 250 * MB),
    "ranked": make_case(TEXTS["web-logs"], bench_ranking),
    "formats": make_case(TEXTS["all-distinct"], bench_formats, 250 * MB),
    "other-settings": make_case(TEXTS["web-logs"], bench_other_settings, 250 * MB),
}
