"""Writing the records that have no listed term."""

import hashlib
import json
import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench import conversions, corpora
from bench.command import BenchmarkCommand
from bench.corpora import GB
from bench.metrics import Case, Metric, Settings, compare_speed, report_peak_memory
from bench.peers.engines import (
    RESULT,
    make_clickhouse_command,
    make_python_command,
    scan_lines_in_clickhouse,
)
from bench.programs import ROOT, make_millrace_command
from bench.suites.screen import LANGUAGES

TERM_COUNT = 1_000


def write_posts(text: Path) -> Path:
    """Writes compact, unescaped JSON Lines, which Polars reproduces byte for byte."""

    def lines() -> Iterator[bytes]:
        for index, article in enumerate(conversions.read_articles(text)):
            record = {"id": index, "text": article}
            yield json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"

    return corpora.get_text_corpus(f"{text.stem}-articles.jsonl", lines)


def sample_unambiguous_terms(text: Path, vocabulary: Callable[[], list[str]]) -> Path:
    """The peers match bytes, so this omits terms that occur inside a word or across lines."""

    def lines() -> Iterator[bytes]:
        content = text.read_text()
        words = "\n".join(set(re.findall(r"\w+", content.lower())))
        joined = re.sub(r"\s|<[^<>]*>", "", content)

        def is_unambiguous(term: str) -> bool:
            if term.isascii():
                return words.count(term) == 1
            return min(term) > "\x7f" and joined.count(term) == content.count(term)

        terms: list[str] = []
        for term in random.Random(1).sample(vocabulary(), 4 * TERM_COUNT):
            if len(terms) < TERM_COUNT and is_unambiguous(term):
                terms.append(term)
        yield "\n".join(terms).encode()

    return corpora.get_text_corpus(f"terms-filter-{text.stem}.txt", lines)


def hash_unordered_lines(files: Sequence[Path]) -> int:
    """ClickHouse does not keep the input order."""
    with files[0].open("rb") as file:
        return sum(int.from_bytes(hashlib.sha256(line).digest()) for line in file)


def make_clickhouse_filter(posts: Path, terms: Path) -> BenchmarkCommand:
    """Uses multiMatchAny, which is Vectorscan, since multiSearchAny takes at most 255 terms."""
    patterns = ", ".join(f"'(?i){term}'" for term in terms.read_text().split())
    return make_clickhouse_command(
        f"SELECT line FROM {scan_lines_in_clickhouse(posts)} "
        f"WHERE NOT multiMatchAny(JSONExtractString(line, 'text'), [{patterns}]) "
        f"INTO OUTFILE '{RESULT}' FORMAT TabSeparatedRaw"
    )


def compare_with_peers(
    source: Callable[[], Path], vocabulary: Callable[[], list[str]], settings: Settings
) -> Iterator[Metric]:
    posts = corpora.resize(write_posts(source()), settings.size(GB))
    terms = sample_unambiguous_terms(source(), vocabulary)
    screen = make_millrace_command(
        "screen", "--terms", terms, "--by", "term", "--field", "text", "--write-clean", "out", posts
    )
    script = ROOT / "bench/peers/polars_filter.py"
    ours, *peers = (
        replace(command, parse_output=hash_unordered_lines)
        for command in (
            replace(screen, output="out/*", success_statuses=(0, 1)),
            make_python_command("Polars", "polars", script, posts, terms, RESULT),
            make_clickhouse_filter(posts, terms),
        )
    )
    yield compare_speed("Speed against the faster peer", ours, *peers, min_value=3)
    yield report_peak_memory("Peak memory", ours)


CASES: dict[str, Case] = {
    language: partial(compare_with_peers, source, vocabulary)
    for language, (source, vocabulary) in LANGUAGES.items()
}
