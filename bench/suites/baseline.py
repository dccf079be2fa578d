"""Speed against an earlier build, with equal output.

The targets are for the default baseline, release 0.2.0, and for --avx2.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench import corpora
from bench.baseline import make_baseline_command
from bench.command import BenchmarkCommand, digest
from bench.corpora import GB
from bench.metrics import Case, Metric, Settings, compare_memory, compare_speed
from bench.programs import make_millrace_command
from bench.suites.screen import LANGUAGES, count_hits_by_term, sample_terms

# Maps a language and a term count to the target speedup.
SCREEN_TARGETS = {
    "chinese": {1: 2, 10: 2, 100: 2, 1_000: 2, 10_000: 1.5},
    "english": {1: 2, 10: 2, 100: 1.4, 1_000: 1.4, 10_000: 1.2},
}


def compare_with_baseline(ours: BenchmarkCommand, settings: Settings, target: float) -> Metric:
    baseline = make_baseline_command(ours, settings)
    return compare_speed("Speed against the baseline", ours, baseline, min_value=target)


def bench_screen(language: str, term_count: int, settings: Settings) -> Iterator[Metric]:
    source, vocabulary = LANGUAGES[language]
    text = corpora.resize(source(), settings.size(GB))
    ours = count_hits_by_term(sample_terms(vocabulary, term_count), text)
    target = SCREEN_TARGETS[language][term_count]
    yield compare_with_baseline(replace(ours, parse_output=digest), settings, target)


def bench_source_code(source: Callable[[], Path], settings: Settings) -> Iterator[Metric]:
    text = corpora.scale_corpus(source(), settings.scale)
    yield compare_with_baseline(make_millrace_command("count", text), settings, 1.4)


def bench_top_k(settings: Settings) -> Iterator[Metric]:
    text = corpora.scale_corpus(corpora.get_linux_source(), settings.scale)
    ours = make_millrace_command("count", "--top", "10", text)
    yield compare_with_baseline(ours, settings, 1.8)
    baseline = make_baseline_command(ours, settings)
    yield compare_memory("Peak memory against the baseline's", ours, baseline, max_value=1)


def bench_prose(source: Callable[[], Path], settings: Settings) -> Iterator[Metric]:
    text = corpora.resize(source(), settings.size(GB))
    yield compare_with_baseline(make_millrace_command("count", text), settings, 1.2)


def bench_chinese_words(settings: Settings) -> Iterator[Metric]:
    """The outputs are not compared, since the segmentation has changed."""
    text = corpora.resize(corpora.get_chinese(), settings.size(GB))
    ours = make_millrace_command("count", "--words", "unicode", text)
    baseline = make_baseline_command(ours, settings)
    yield compare_speed(
        "Speed against the baseline", ours, baseline, min_value=1, same_output=False
    )


CASES: dict[str, Case] = {
    **{
        f"screen-{language}-{term_count}": partial(bench_screen, language, term_count)
        for language, targets in SCREEN_TARGETS.items()
        for term_count in targets
    },
    "count-linux": partial(bench_source_code, corpora.get_linux_source),
    "count-cpp-headers": partial(bench_source_code, corpora.get_cpp_headers),
    "count-linux-top-10": bench_top_k,
    "count-chinese": bench_chinese_words,
    "count-bible": partial(bench_prose, corpora.get_bible),
    "count-gcide": partial(bench_prose, corpora.get_gcide),
}
