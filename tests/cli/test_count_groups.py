"""Counting by group and within sentences, against a plain count in Python."""

import csv
import io
import json
import random
import re
from collections import defaultdict

import pytest

from tests.cli.test_count_options import RULES, compute_expected_rows, format_tsv, generate_text
from tests.pages import ROOT

CASES = json.loads((ROOT / "tests/cases/words.json").read_text())
BY_SOURCE = ("count", "--field", "text", "--group-by", "source")


def format_records(records):
    return "".join(json.dumps({"source": group, "text": text}) + "\n" for group, text in records)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_listed_case(millrace, write, case):
    for name, file in case["files"].items():
        write(name, file["text"])
    assert millrace.rows(*case["args"]) == case["expected"]


@pytest.mark.parametrize("seed", range(24))
def test_options_apply_within_each_group(millrace, write, seed):
    rng = random.Random(seed)
    rule, by_file = list(RULES)[seed % 4], seed % 3 == 0
    groups = ["", "a", "A", "a\0", "a\1", "a b", "蓝莓" * 30]
    records = [
        (f"in/{index}" if by_file else rng.choice(groups), generate_text(rng, rng.choice([9, 900])))
        for index in range(12)
    ]
    for name, text in records if by_file else [("in/a.jsonl", format_records(records))]:
        write(name, text)
    write("stop.txt", "the")
    n, min_count = rng.choice([1, 1, 2]), rng.choice([1, 2])
    with_documents = rng.random() < 0.5
    order = rng.choice([[], ["--sort", "count"], ["--top", "3"]])

    documents = defaultdict(list)
    for group, text in records:
        documents[group].append(text)
    expected = []
    for group, texts in sorted(documents.items()):
        rows = compute_expected_rows(texts, rule, fold=True, stop=["the"], n=n, min_count=min_count)
        if order:
            rows = sorted(rows, key=lambda row: -row[1])[: 3 if "--top" in order else None]
        expected += [(group, *row) for row in rows]
    options = [*RULES[rule][0], *order, "-i", "--stop-words", "stop.txt", "--ngram", str(n)]
    options += ["--min-count", str(min_count), "--max-split", rng.choice(["999", "1M"])]
    options += ["--documents"] * with_documents
    command = ("count", "--group-by-file") if by_file else BY_SOURCE
    assert millrace.text(*command, *options, "in") == format_tsv(expected, 3 + with_documents)


@pytest.mark.parametrize("order", [[], ["--top", "1"]])
def test_groups_exceed_the_memory_budget(millrace, write, order):
    groups = [f"{index:0100}" for index in range(60_000)]
    write("a.jsonl", format_records((group, "b a b c d e f") for group in groups))
    words = ["b"] if order else list("abcdef")
    assert millrace.text(*BY_SOURCE, *order, "--memory", "64M", "a.jsonl") == "".join(
        f"{group}\t{word}\t{1 + (word == 'b')}\n" for group in groups for word in words
    )


@pytest.mark.parametrize("options", [[], ["--documents"], ["--top", "2"]])
def test_each_group_is_in_one_part_file(millrace, write, tmp_path, options):
    write("a.jsonl", format_records((str(index), "a b c d") for index in range(20)))
    millrace(*BY_SOURCE, *options, "-r", "3", "-o", "out", "a.jsonl")
    parts = [
        {line.split("\t")[0] for line in part.read_text().splitlines()}
        for part in (tmp_path / "out").glob("part-*")
    ]
    assert all(parts) and sum(map(len, parts)) == 20


def test_formats_keep_a_group_in_its_cell(millrace, write):
    group = 'a\t"b",\nc'
    write("a.jsonl", format_records([(group, "x"), (None, "y"), (7, "z")]) + '{"text": "y"}\n')
    assert millrace.text(*BY_SOURCE, "a.jsonl") == '\ty\t2\n7\tz\t1\na "b", c\tx\t1\n'
    lines = millrace.text(*BY_SOURCE, "--format", "json", "a.jsonl").splitlines()
    assert json.loads(lines[-1]) == {"group": group, "word": "x", "count": 1}
    table = millrace.text(*BY_SOURCE, "--format", "csv", "a.jsonl").removeprefix("\ufeff")
    header, *_, last_row = csv.reader(io.StringIO(table))
    assert (header, last_row) == (["group", "word", "count"], [group, "x", "1"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--group-by", "source", "a.txt"], "--field"),
        (["--field", "text", "--group-by", "sorce", "a.jsonl"], "sorce"),
        (["--field", "text", "--group-by", "sorce", "a.csv"], "the columns are"),
        (["--group-by", "", "a.jsonl"], "needs a field name"),
        (["--group-by", "source", "--group-by", "text", "a.jsonl"], "--group-by"),
        (["--group-by", "source", "--group-by-file", "a.jsonl"], "choose one"),
        (["--group-by-file", "--report", "a.html", "a.txt"], "--report cannot show groups"),
    ],
)
def test_errors_name_their_cause(millrace, write, arguments, message):
    write("a.txt", "zorp")
    write("a.csv", "source,text\na,zorp\n")
    write("a.jsonl", format_records([("a", "zorp")]))
    assert message in millrace.error("count", *arguments)


@pytest.mark.parametrize(
    ("rule", "text", "expected"),
    [
        ("unicode", "a 3.14 b.org! c .NET", ["a 3.14", "3.14 b.org", "c NET"]),
        ("unicode", "他说：“苹果。”香蕉……蓝莓", ["他 说", "说 苹果"]),
        ("whitespace", 'a b." c d。e f?! g', ['a b."', "c d。e", "d。e f?!"]),
        ("letters", "a b c. d e", ["a b", "d e"]),
    ],
)
def test_sentence_ends_split_no_word(millrace, rule, text, expected):
    options = "--words", rule, "--ngram", "2", "--within-sentences"
    assert millrace.rows("count", *options, stdin=text) == dict.fromkeys(expected, 1)


def test_sentences_are_exact_on_one_huge_line(millrace):
    text = generate_text(random.Random(1), 300_000, ("。", ". ", "?”"))
    rows = compute_expected_rows([re.sub("[。.?]", "\n", text)], "unicode", n=3)
    options = "--words", "unicode", "--ngram", "3", "--within-sentences"
    assert millrace.text("count", *options, stdin=text) == format_tsv(rows, 2)
