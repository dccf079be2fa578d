"""Scores Chinese word segmentation against a treebank, for millrace and for jieba.

TREEBANK has one sentence a line, with a space between words. The file beside it with the suffix
.names lists the personal names of each sentence on the same line, with + at each word boundary
inside a name.
"""

import argparse
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from bench.programs import build_program

Sentence = Sequence[str]

MIN_F1 = 85
MIN_NAME_RECALL = 88

_HAN_WORD = re.compile("[\u3007\u3400-\u9fff\U00020000-\U0003ffff]+")


def compute_f1(expected: Sequence[Sentence], actual: Sequence[Sentence]) -> float:
    """Returns the F1, as a percentage, of each sentence's counts of the words that are all Han."""
    correct_count = total_count = 0
    for sentences in zip(expected, actual, strict=True):
        expected_words, actual_words = (
            Counter(filter(_HAN_WORD.fullmatch, sentence)) for sentence in sentences
        )
        correct_count += (expected_words & actual_words).total()
        total_count += expected_words.total() + actual_words.total()
    return 200 * correct_count / total_count


def compute_name_recall(names: Sequence[Sentence], actual: Sequence[Sentence]) -> float:
    """Returns the percentage of names that are one word, or are split as in the treebank."""
    results = [
        name.replace("+", "") in words or f" {name.replace('+', ' ')} " in f" {' '.join(words)} "
        for sentence_names, words in zip(names, actual, strict=True)
        for name in sentence_names
    ]
    return 100 * sum(results) / len(results)


def split_sentences(text: str) -> list[list[str]]:
    return [line.split() for line in text.splitlines()]


def segment_with(command: Sequence[str | Path], sentences: Sequence[Sentence]) -> list[list[str]]:
    text = "".join("".join(sentence) + "\n" for sentence in sentences)
    output = subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, check=True).stdout
    return split_sentences(output.decode())


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench.segmentation", description=__doc__)
    parser.add_argument("treebank", metavar="TREEBANK", type=Path)
    treebank = parser.parse_args().treebank
    expected = split_sentences(treebank.read_text("utf-8"))
    names = split_sentences(treebank.with_suffix(".names").read_text("utf-8"))

    def report_scores(name: str, *command: str | Path) -> tuple[float, float]:
        actual = segment_with(command, expected)
        f1, recall = compute_f1(expected, actual), compute_name_recall(names, actual)
        print(f"| {name} | {f1:.1f} | {recall:.1f} |")
        return f1, recall

    print("| Segmenter | F1 | Name recall |\n|---|---|---|")
    print(f"| target | {MIN_F1} | {MIN_NAME_RECALL} |")
    f1, recall = report_scores("millrace", build_program("examples/segment"))
    report_scores("jieba", sys.executable, "-X", "utf8", "-m", "jieba", "--quiet", "-d", " ")
    return 0 if f1 >= MIN_F1 and recall >= MIN_NAME_RECALL else 1


if __name__ == "__main__":
    sys.exit(main())
