"""`screen --by verdict`, `--keep-field`, `--term`, `--context` and replacements."""

import csv
import io
import json

import pytest

POSTS = [
    {"id": "a", "title": "=1+1", "status": "draft", "text": "blix zorp, 蓝莓 and zorp"},
    {"id": "b", "title": "two\nlines", "text": "nothing"},
    {"id": "c", "status": "live", "text": ""},
]


@pytest.fixture
def screen(millrace, write):
    write("terms.csv", "term,category,建议替换\nzorp,spam,\n蓝莓,fruit,草莓\nblix,spam,\n")
    write("posts.jsonl", "".join(json.dumps(post) + "\n" for post in POSTS))
    return lambda *args, status=1: millrace.text(
        "screen", "--terms", "terms.csv", *args, status=status
    )


def read_csv(text):
    assert text.startswith("\ufeff")
    return list(csv.reader(io.StringIO(text[1:])))


@pytest.mark.parametrize("options", [[], ["--max-split", "50k"], ["--report", "out.html"]])
def test_every_file_gets_one_verdict(screen, write, options):
    write("in/empty.txt", "")
    write("in/long.txt", "nothing\n" * 100_000)
    write("in/spam.txt", "蓝莓\n" + "nothing\n" * 100_000 + "zorp zorp")
    assert screen("--by", "verdict", *options, "in").splitlines() == [
        "in/empty.txt\tclean\t0\t\t",
        "in/long.txt\tclean\t0\t\t",
        "in/spam.txt\tflagged\t3\tzorp,蓝莓\tspam,fruit",
    ]


def test_an_input_that_was_not_read_is_never_clean(screen, write, tmp_path):
    write("in/b.txt", "nothing")
    (tmp_path / "in/a.txt").symlink_to("missing")
    text = screen("--by", "verdict", "--skip-unreadable", "in", status=2)
    assert text.splitlines() == ["in/b.txt\tclean\t0\t\t", "in/a.txt\tunread\t0\t\t"]


def test_verdicts_with_kept_fields_open_in_a_spreadsheet(screen):
    options = "--field", "text", "--id-field", "id", "--format", "csv", "posts.jsonl"
    text = screen("--by", "verdict", "--keep-field", "title", "--keep-field", "status", *options)
    assert read_csv(text) == [
        ["document", "status", "hits", "terms", "categories", "title", "field_status"],
        ["a", "flagged", "4", "zorp,蓝莓,blix", "spam,fruit", "'=1+1", "draft"],
        ["b", "clean", "0", "", "", "two\nlines", ""],
        ["c", "clean", "0", "", "", "", "live"],
    ]


def test_a_verdict_lists_a_bounded_number_of_terms(millrace, write):
    terms = [f"t{index}x" for index in range(3000)]
    write("terms.txt", "\n".join(terms))
    options = "--terms", "terms.txt", "--by", "verdict", "--format", "json"
    row = json.loads(millrace.text("screen", *options, stdin=" ".join([*terms, "t7x"]), status=1))
    assert row["hits"] == 3001
    assert row["terms"].split(",") == ["t7x", *terms[:7], *terms[8:100], "…"]


def test_kept_fields_and_replacements_in_other_rows(screen, millrace):
    options = "--field", "text", "--keep-field", "id", "posts.jsonl"
    rows = read_csv(screen("--format", "csv", *options))
    assert rows[0][-3:] == ["context", "replacement", "id"]
    assert [row[-2:] for row in rows[1:]] == [["", "a"], ["", "a"], ["草莓", "a"], ["", "a"]]
    objects = list(map(json.loads, screen("--format", "json", *options).splitlines()))
    assert [[str(value) for value in row.values()] for row in objects] == rows[1:]
    assert screen("--by", "document", *options) == "posts.jsonl:1\t4\ta\n"
    assert "--keep-field" in millrace.error("screen", "--term", "a", "--by", "term", *options)


@pytest.mark.parametrize(
    ("length", "expected"),
    [("0", "蓝莓"), ("2", "…来买蓝莓 a…"), ("1000", "快来买蓝莓 and " + "x" * 100)],
)
def test_context_counts_characters(millrace, length, expected):
    text = "first line\n快来买蓝莓 and " + "x" * 100 + "\nlast line"
    row = millrace.text("screen", "--term", "蓝莓", "--context", length, stdin=text, status=1)
    assert row == f"standard input\t2\t4\t蓝莓\tterm\t{expected}\n"


def test_a_term_on_the_command_line_is_literal(millrace):
    options = "screen", "--by", "term", "--term", "1. zorp, blix", "--term", "#quen"
    text = "zorp 1. zorp, blix #quen"
    assert millrace.rows(*options, stdin=text, status=1) == {"#quen": 1, "1. zorp, blix": 1}
    assert "--context is at most 1000" in millrace.error(*options, "--context", "1001")
    assert "no visible character" in millrace.error("screen", "--term", " ")
