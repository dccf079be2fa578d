"""Screening for patterns, and for whole words."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench import corpora
from bench.corpora import GB
from bench.metrics import Case, Metric, Settings, compare_speed, compare_time
from bench.peers.phrase_search import make_ripgrep_command, sum_counts
from bench.programs import make_millrace_command
from bench.suites.screen import count_hits_by_term, list_chinese_words, sample_terms

# Contact details, identifiers, and words near each other. None has \b or \w: ripgrep's Unicode
# versions of those disable or enlarge its DFA.
PATTERNS = (
    r"1[3-9][0-9]{9}",
    r"\(?[0-9]{3}\)?[ .-][0-9]{3}[ .-][0-9]{4}",
    r"[0-9]{17}[0-9x]",
    r"([0-9]{4}[ -]){3}[0-9]{4}",
    r"[0-9]{1,3}(\.[0-9]{1,3}){3}",
    r"[a-z0-9._%+-]+@[a-z0-9-]+\.(com|net|org|cn)",
    r"https?://[a-z0-9./_-]+",
    r"(qq|扣扣)[: ]*[0-9]{5,11}",
    r"(微信|vx|weixin)[: ]*[a-z][a-z0-9_-]{5,19}",
    r"(telegram|whatsapp).{0,10}[0-9]{6,}",
    r"0x[0-9a-f]{40}",
    r"(buy|order) +(now|today)",
    r"free.{0,20}(money|gift|prize)",
    r"(click|tap) +(here|below)",
    r"earn.{0,15}\$[0-9]+",
    r"guarantee[ds]?.{0,20}(profit|return)",
    r"加.{0,3}(好友|群)",
    r"(免费|低价).{0,6}(领取|出售)",
    r"代(开|办).{0,4}(发票|证件)",
    r"(日|月)(赚|入)[0-9]+[元万]",
)


def bench_patterns(source: Callable[[], Path], settings: Settings) -> Iterator[Metric]:
    text = corpora.resize(source(), settings.size(GB))
    patterns = corpora.get_text_corpus("20-patterns.txt", lambda: ["\n".join(PATTERNS).encode()])
    ours = replace(
        make_millrace_command("screen", "--patterns", patterns, "--by", "term", text),
        parse_output=sum_counts,
        success_statuses=(0, 1),
    )
    ripgrep = make_ripgrep_command(patterns, text, ("--count-matches", "--ignore-case"))
    ripgrep = replace(ripgrep, argv=tuple(part for part in ripgrep.argv if part != "-F"))
    # ripgrep folds no widths, and counts overlapping matches of different patterns once.
    yield compare_speed("Speed against ripgrep", ours, ripgrep, min_value=2, same_output=False)


def bench_whole_words(settings: Settings) -> Iterator[Metric]:
    text = corpora.resize(corpora.get_chinese(), settings.size(GB))
    terms = sample_terms(list_chinese_words, 1_000)
    yield compare_time(
        "Time of --whole-words",
        count_hits_by_term(terms, text, "--whole-words"),
        count_hits_by_term(terms, text),
        max_value=1.3,
        same_output=False,
    )


CASES: dict[str, Case] = {
    "patterns-english": partial(bench_patterns, corpora.get_gcide),
    "patterns-chinese": partial(bench_patterns, corpora.get_chinese),
    "whole-words": bench_whole_words,
}
