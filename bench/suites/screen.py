"""Screening for listed terms."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench import corpora
from bench.cache import unpack_debian_package
from bench.command import BenchmarkCommand, Measurement
from bench.corpora import GB
from bench.metrics import (
    Case,
    Metric,
    Result,
    Settings,
    compare_speed,
    compare_time,
    report_peak_memory,
)
from bench.peers.phrase_search import make_ripgrep_command, make_vectorscan_command, sum_counts
from bench.programs import make_millrace_command

# Maps a term count to the target speedups over ripgrep and over Vectorscan.
TARGETS = {1_000: (3, None), 10_000: (8, 1.2), 100_000: (10, 3)}


def list_english_words() -> list[str]:
    """GCIDE's words of six letters or more."""
    words = re.findall(r"\b[a-zA-Z]{6,}\b", corpora.get_gcide().read_text())
    return sorted({word.lower() for word in words})


def list_chinese_words() -> list[str]:
    """jieba's words of three characters or more."""
    dictionary = (
        unpack_debian_package("python3-jieba") / "usr/lib/python3/dist-packages/jieba/dict.txt"
    )
    words = {line.split()[0] for line in dictionary.read_text().splitlines()}
    return sorted(word for word in words if len(word) >= 3)


def list_mixed_phrases() -> list[str]:
    """Both vocabularies, and enough pairs of their words to exceed a million."""
    english, chinese = list_english_words(), list_chinese_words()
    pick = random.Random(1).choice
    pairs = {f"{pick(english)} {pick(english)}" for _ in range(400_000)}
    pairs |= {pick(chinese) + pick(chinese) for _ in range(400_000)}
    return sorted({*english, *chinese, *pairs})


def sample_terms(vocabulary: Callable[[], list[str]], size: int) -> Path:
    def lines() -> Iterator[bytes]:
        yield "\n".join(random.Random(size).sample(vocabulary(), size)).encode()

    return corpora.get_text_corpus(f"terms-{vocabulary.__name__}-{size}.txt", lines)


def count_hits_by_term(terms: Path, text: Path, *options: str) -> BenchmarkCommand:
    name = " ".join(options) or "millrace"
    ours = make_millrace_command(
        "screen", "--terms", terms, "--by", "term", *options, text, name=name
    )
    return replace(ours, parse_output=sum_counts, success_statuses=(0, 1))


def compare_hit_counts(runs: Sequence[Measurement]) -> Result:
    ours, theirs = (int(str(run.result)) for run in runs)
    return Result(ours / max(theirs, 1), f"{ours:,} hits", f"Vectorscan {theirs:,} matches")


def compare_with_peers(
    source: Callable[[], Path], vocabulary: Callable[[], list[str]], size: int, settings: Settings
) -> Iterator[Metric]:
    text, terms = corpora.resize(source(), settings.size(GB)), sample_terms(vocabulary, size)
    ours, peers = (
        count_hits_by_term(terms, text),
        (make_ripgrep_command(terms, text), make_vectorscan_command(terms, text)),
    )
    # The peers match bytes, also inside words, so their counts differ from ours by design.
    for peer, target in zip(peers, TARGETS[size], strict=True):
        yield compare_speed(
            f"Speed against {peer.name}", ours, peer, min_value=target, same_output=False
        )
    yield Metric(
        "Hits against Vectorscan's", (ours, peers[1]), compare_hit_counts, same_output=False
    )
    loose = count_hits_by_term(terms, text, "--loose")
    yield compare_time("Time of --loose", loose, ours, max_value=2.5, same_output=False)


def bench_million_terms(settings: Settings) -> Iterator[Metric]:
    terms = sample_terms(list_mixed_phrases, settings.size(1_000_000))
    text = corpora.get_text_corpus("one-line.txt", lambda: [b"."])
    ours = count_hits_by_term(terms, text)
    yield compare_speed(
        "Speed of loading against ripgrep", ours, make_ripgrep_command(terms, text), min_value=1
    )
    yield report_peak_memory("Peak memory", ours, max_mib=286)  # 300 MB


LANGUAGES = {
    "english": (corpora.get_gcide, list_english_words),
    "chinese": (corpora.get_chinese, list_chinese_words),
}

CASES: dict[str, Case] = {
    **{
        f"{language}-{size}": partial(compare_with_peers, source, vocabulary, size)
        for language, (source, vocabulary) in LANGUAGES.items()
        for size in TARGETS
    },
    "million-terms": bench_million_terms,
}
