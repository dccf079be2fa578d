"""Word rules, filters, n-grams and document counts, against a plain count in Python."""

import json
import random
import re
from collections import Counter

import pytest

UNICODE = ("--words", "unicode")


def test_listed_case(millrace, write, count_case):
    for name, file in count_case["files"].items():
        write(name, file["text"] if "text" in file else bytes.fromhex(file["hex"]))
    assert millrace.rows(*count_case["args"]) == count_case["expected"]


# Each rule's options, and how it splits a line made of FRAGMENTS.
RULES = {
    "whitespace": ([], str.split),
    "letters": (
        ["--words", "letters"],
        lambda line: [word for word in line.split() if re.fullmatch("[a-zA-Z]+", word)],
    ),
    "delimiter": (["-d", ", "], lambda line: re.findall("[^, ]+", line)),
    "unicode": (UNICODE, lambda line: re.findall("数据库|工程师|[a-zA-Zé]+", line)),
}
FRAGMENTS = ["a", "A", "the", "The", "zorp", "é", "Blix" * 5, "数据库", "工程师", ",", *[" "] * 6]
STOP_WORDS = ["the", "工程师"]


def generate_text(rng, fragment_count, line_ends=("\n", "\r\n", "\r")):
    return "".join(rng.choices([*FRAGMENTS, *line_ends], k=fragment_count))


def compute_expected_rows(documents, rule, *, fold=False, stop=(), min_length=1, n=1, min_count=1):
    counts, document_counts = Counter(), Counter()
    for document in documents:
        terms = []
        for line in document.splitlines():
            words = [word.lower() if fold else word for word in RULES[rule][1](line)]
            words = [word for word in words if word not in stop and len(word) >= min_length]
            terms += (" ".join(words[i : i + n]) for i in range(len(words) - n + 1))
        counts.update(terms)
        document_counts.update(set(terms))
    return [
        (term, count, document_counts[term])
        for term, count in sorted(counts.items())
        if count >= min_count
    ]


def format_tsv(rows, columns=3):
    return "".join("\t".join(map(str, row[:columns])) + "\n" for row in rows)


@pytest.mark.parametrize("seed", range(48))
def test_options_combine(millrace, write, seed):
    rng = random.Random(seed)
    rule = list(RULES)[seed % 4]
    documents = [generate_text(rng, rng.choice([0, 20, 3000])) for _ in range(5)]
    for index, text in enumerate(documents):
        write(f"in/{index}.txt", text)
    write("stop.txt", "\n".join(STOP_WORDS))
    fold, stop, with_documents = (rng.random() < 0.5 for _ in range(3))
    min_length, n, min_count = (rng.choice([1, 1, 2, 3]) for _ in range(3))
    order = rng.choice([[], [], ["--sort", "count"], ["--top", "7"]])

    rows = compute_expected_rows(
        documents,
        rule,
        fold=fold,
        stop=STOP_WORDS * stop,
        min_length=min_length,
        n=n,
        min_count=min_count,
    )
    if order:
        rows = sorted(rows, key=lambda row: -row[1])[: 7 if "--top" in order else None]
    options = [*RULES[rule][0], *order, "--min-length", str(min_length), "--ngram", str(n)]
    options += ["--min-count", str(min_count), "--max-split", rng.choice(["999", "1M"])]
    options += (
        ["-i"] * fold + ["--stop-words", "stop.txt"] * stop + ["--documents"] * with_documents
    )
    assert millrace.text("count", *options, "in") == format_tsv(rows, 2 + with_documents)


@pytest.mark.parametrize("rule", RULES)
def test_ngrams_are_exact_on_one_huge_line(millrace, write, rule):
    rng = random.Random(1)
    gaps = ["", " " * 300_000, " the" * 30_000 + " "]
    text = "".join(generate_text(rng, 30_000, ()) + gap for gap in gaps * 2)
    write("line.txt", text)
    write("stop.txt", "the")
    options = [*RULES[rule][0], "--ngram", "4", "--stop-words", "stop.txt", "--documents"]
    expected = format_tsv(compute_expected_rows([text], rule, stop=["the"], n=4))
    assert millrace.text("count", *options, "line.txt") == expected
    assert millrace.text("count", *options, stdin=text) == expected


def test_ngrams_on_a_line_over_the_record_limit(millrace):
    rows = millrace.rows(
        "count", "--ngram", "2", "--memory", "64M", stdin=b"zorp blix " * 2_000_000
    )
    assert rows == {"zorp blix": 2_000_000, "blix zorp": 1_999_999}


def test_ngrams_across_replaced_bytes(millrace):
    options = "count", *UNICODE, "-i", "--ngram", "3", "--bad-bytes", "replace"
    assert millrace.rows(*options, stdin=b"A\xff\xf7 " * 200_000) == {"a a a": 199_998}


def test_chinese_with_no_punctuation_is_cut_between_blocks(millrace):
    rows = millrace.rows("count", *UNICODE, "--memory", "64M", stdin="工程师维护服务器" * 500_000)
    assert rows == dict.fromkeys(["工程师", "维护", "服务器"], 500_000)


def test_documents_and_ngrams_survive_spilling(millrace, write):
    rng = random.Random(2)
    words = [f"word{index}" for index in range(300)]
    for name in "abc":
        write(f"in/{name}", " ".join(rng.choices(words, k=400_000)))
    options = "count", "--ngram", "3", "--documents", "--min-count", "2", "in"
    spilled = millrace(*options, "--memory", "64M", "--stats")
    assert not re.search(r"Spilled Bytes=0\b", spilled.stderr)
    assert spilled.stdout == millrace(*options).stdout != b""


@pytest.mark.parametrize("n", [1, 2])
def test_each_record_is_a_document_that_no_ngram_leaves(millrace, write, n):
    rng = random.Random(n)
    records = [generate_text(rng, rng.choice([0, 5, 50])) for _ in range(300)]
    records.insert(150, generate_text(rng, 150_000, ()))
    write("a.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in records))
    options = *UNICODE, "-i", "--documents", "--ngram", str(n), "--field", "text", "a.jsonl"
    expected = format_tsv(compute_expected_rows(records, "unicode", fold=True, n=n))
    assert millrace.text("count", *options, "--max-split", "5K") == expected


def test_a_document_with_more_words_than_the_mappers_table_holds(millrace, write):
    words = [f"w{index}" for index in range(15_000)] + ["w" * 800_000]
    for name in "ab":
        write(f"in/{name}", " ".join(words * 2))
    assert millrace.text("count", "--documents", "in") == format_tsv(
        (w, 4, 2) for w in sorted(words)
    )


def test_part_files_hold_the_words_that_hadoop_gives_them(millrace, write, tmp_path):
    write("a.txt", generate_text(random.Random(3), 500))
    millrace("wordcount", "-r", "3", "a.txt", "plain")
    millrace("wordcount", "-r", "3", "--documents", "a.txt", "more")
    for part in (f"part-r-0000{index}" for index in range(3)):
        plain = (tmp_path / "plain" / part).read_text()
        assert (tmp_path / "more" / part).read_text() == plain.replace("\n", "\t1\n")


@pytest.mark.parametrize("reducers", [["-r", "3"], ["-D", "mapreduce.job.reduces=3"]])
def test_standard_output_is_one_list(millrace, reducers):
    output = millrace.text("count", "--sort", "count", *reducers, stdin="a b c d a b a")
    assert output == "a\t3\nb\t2\nc\t1\nd\t1\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--dictionary", "spaces.txt"], "--dictionary needs --words unicode"),
        ([*UNICODE, "--dictionary", "spaces.txt"], "spaces.txt: no line is a word"),
        ([*UNICODE, "--dictionary", "thai.txt"], "kana or Thai"),
        (["--stop-words", "spaces.txt"], "--list-delimiter ' '"),
        (["--stop-words", "gbk.txt"], "--list-encoding"),
        (["--stop-words", "missing.txt"], "missing.txt"),
        (["--ngram", "0"], "--ngram"),
        (["--ngram", "1001"], "at most 1000"),
        (["--min-count", "2", "-r", "0"], "1 or more"),
        (["--documents", "-D", "mapreduce.job.reduces=0"], "1 or more"),
    ],
)
def test_usage_errors(millrace, write, options, message):
    write("spaces.txt", "这个 那个 哪个\n")
    write("thai.txt", "ภาษาไทย\n")
    write("gbk.txt", "这个\n".encode("gbk"))
    assert message in millrace.error("count", *options, stdin="zorp")


def test_csv_opens_as_text_in_a_spreadsheet(millrace):
    text = millrace.text("count", "--format", "csv", stdin='=1+1 @a 蓝莓 蓝莓 a,"b"')
    assert text == '\ufeffword,count\n"\'=1+1",1\n"\'@a",1\n"a,""b""",1\n蓝莓,2\n'
    assert (
        millrace.text("count", "--format", "csv", "--documents") == "\ufeffword,count,documents\n"
    )


@pytest.mark.parametrize("order", [[], ["--sort", "count"], ["--top", "9"]])
def test_json_is_valid_whatever_the_words(millrace, order):
    words = sorted(['"', "\\", "\0", "\x1b[1m", "a\tb", "</script>", "😀"])
    options = "count", "-d", " ", "--format", "json", "--documents", *order
    lines = millrace.text(*options, stdin=" ".join(words)).splitlines()
    assert list(map(json.loads, lines)) == [{"word": w, "count": 1, "documents": 1} for w in words]


def test_hadoops_separator_applies_with_filters(millrace):
    options = "-D", "mapreduce.output.textoutputformat.separator=;", "--min-count", "2"
    assert millrace.text("count", *options, stdin="a b a") == "a;2\n"


def test_a_users_job_can_use_the_tokenizers(example):
    assert (
        example("segment").text(stdin="用Zorp统计单词。\n\nit's 3.14!")
        == "用 Zorp 统计 单词\n\nit's 3.14\n"
    )
