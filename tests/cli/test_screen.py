"""`millrace screen`: its rows, its exit status and its messages."""

import csv
import gzip
import io
import json
import os
import pty
import random
import re

import pytest


@pytest.fixture
def screen(millrace, write):
    """Screens with these terms, expecting hits by default. Returns the cells of the rows."""

    def run(terms, *args, status=1, **options):
        write("terms.txt", terms)
        text = millrace.text("screen", "--terms", "terms.txt", *args, status=status, **options)
        return [line.split("\t") for line in text.split("\n")[:-1]]

    return run


def test_matching_rules(millrace, write, screen_case):
    for name, content in screen_case["files"].items():
        write(name, content["text"] if "text" in content else bytes.fromhex(content["hex"]))
    assert millrace.rows(*screen_case["args"], status=1) == screen_case["expected"]


def test_a_row_has_the_hits_position_in_the_original(screen, write):
    write("a.txt", "\ufeffﬁrst ＺＯＲＰ\r\n\r\n好吃的蓝\r\n  莓，\tyes\rzo\u00adrp")
    assert screen("Zorp\tspam\n蓝莓\n", "a.txt") == [
        ["a.txt", "1", "6", "Zorp", "spam", "ﬁrst ＺＯＲＰ"],
        ["a.txt", "3", "4", "蓝莓", "terms", "好吃的蓝 莓， yes"],
        ["a.txt", "5", "1", "Zorp", "spam", "zo\u00adrp"],
    ]


def test_totals_by_term_category_and_document(millrace, write):
    write("spam.txt", "zorp\nblix\nunseen\n")
    write("more.csv", "Term;Category\nZORP;abuse\n蓝莓;\n")
    write("in/b.txt", "zorp 蓝莓 zorp")
    write("in/c.txt", "nothing")
    write("in/a.txt", "blix")
    command = "screen", "--terms", "spam.txt", "--terms", "more.csv", "in"
    assert millrace.text(*command, "--by", "term", status=1) == "blix\t1\nzorp\t2\n蓝莓\t1\n"
    assert millrace.text(*command, "--by", "category", status=1) == "abuse\t2\nmore\t1\nspam\t3\n"
    assert millrace.text(*command, "--by", "document", status=1) == "in/a.txt\t1\nin/b.txt\t3\n"
    assert "\tzorp\tspam,abuse\t" in millrace.text(*command, status=1)


@pytest.mark.parametrize("by", ["hit", "term", "category", "document"])
def test_the_summary_counts_each_document_once(millrace, write, by):
    write("terms.txt", "zorp\n")
    write("in/long.txt", "zorp\n" * 1000)
    write("in/short.txt", "zorp")
    write("in/clean.txt", "blix")
    write("in/empty.txt", "")
    os.mkfifo(write("in/.DS_Store", "zorp").with_name("pipe"))
    args = "screen", "--terms", "terms.txt", "--by", by, "--max-split", "1K", "in"
    assert "4 documents read, 2 flagged, 2 skipped; 1001 hits" in millrace(*args, status=1).stderr


def test_each_record_is_a_document(millrace, screen, write):
    write("a.jsonl", '{"id":"p1","t":"x\\nzorp"}\n{"id":"p2","t":null}\n{"t":"zorp zorp"}\n')
    args = "--field", "t", "--id-field", "id", "a.jsonl"
    assert [row[:3] for row in screen("zorp", *args)] == [
        ["p1", "2", "1"],
        ["a.jsonl:3", "1", "1"],
        ["a.jsonl:3", "1", "6"],
    ]
    result = millrace("screen", "--terms", "terms.txt", "--by", "term", *args, status=1)
    assert "3 documents read, 2 flagged, 0 skipped; 3 hits" in result.stderr


def test_text_that_other_tools_skip_is_screened_or_reported(millrace, screen, write):
    write("in/after-nul.txt", "\0蓝莓")
    write("in/packed.txt.gz", gzip.compress("蓝莓".encode()))
    write("in/wide.txt", "蓝莓".encode("utf-16"))
    write("in/.draft", "蓝莓")
    write("in/_logs/a.txt", "蓝莓")
    write("in/.git/HEAD", "蓝莓")
    assert len(screen("蓝莓", "in")) == 5
    assert "1 hidden" in millrace("screen", "--terms", "terms.txt", "in", status=1).stderr
    assert len(screen("蓝莓", "--hidden", "in")) == 6
    assert len(screen("蓝莓", "--encoding", "gb18030", stdin="蓝莓".encode("gb18030"))) == 1


@pytest.mark.parametrize("encoding", ["UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"])
@pytest.mark.parametrize("text", ["Buy zorp now.\r\n", "Наш zorp " + "замечательный " * 9])
def test_utf16_or_utf32_without_a_bom_is_not_clean(millrace, screen, write, encoding, text):
    write("a.txt", text.encode(encoding))
    assert screen("zorp", "--encoding", encoding, "a.txt")[0][:3] == ["a.txt", "1", "5"]
    for options in ([], ["--by", "term", "--max-split", "3"]):
        message = millrace.error("screen", "--terms", "terms.txt", *options, "a.txt")
        assert "a.txt" in message
        assert "--encoding" in message


def test_a_hive_table_of_short_values_is_not_detected_as_utf16(screen):
    assert len(screen("zorp", stdin="7\1M\0010\1a\2b\2c\1zorp\n" * 30)) == 30


@pytest.mark.parametrize(
    ("create", "reason"),
    [(lambda path: path.symlink_to("nowhere"), "unreadable"), (os.mkfifo, "not regular")],
)
def test_unread_input_is_not_clean_and_leaves_no_output(millrace, write, tmp_path, create, reason):
    write("terms.txt", "zorp")
    create(write("in/clean.txt", "blix").with_name("unread"))
    command = "screen", "--terms", "terms.txt", "--skip-unreadable", "in"
    message = millrace.error(*command, "-o", "out", "--mask", "masked", "--report", "out.html")
    assert f"found nothing, but could not read 1 input (1 {reason})" in message
    assert sorted(os.listdir(tmp_path)) == ["in", "terms.txt"]
    millrace(*command, "--exclude", "unread", status=0)
    write("in/flagged.txt", "zorp")
    millrace(*command, status=1)


def test_a_record_without_the_field_is_screened(screen, write):
    write("a.jsonl", '{"text":"ok"}\n{"Text":"zorp"}\n{"body":"zorp"}\n')
    assert [row[0] for row in screen("zorp", "--field", "text", "a.jsonl")] == [
        "a.jsonl:2",
        "a.jsonl:3",
    ]


def test_a_link_to_a_file_that_was_read_is_clean(screen, write):
    write("in/clean.txt", "blix").with_name("link").symlink_to("clean.txt")
    assert screen("zorp", "in", status=0) == []


def test_a_row_and_a_file_are_two_documents(millrace, write):
    write("terms.txt", "zorp")
    write("a.txt", "a\nb\nc\nd\n")
    write("empty.db", "")
    query = "--db", "sqlite:empty.db", "--query", "SELECT 'x'"
    assert " 2 documents read" in millrace("screen", "--terms", "terms.txt", *query, "a.txt").stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-D", "screen.terms=0"], "screen.terms is internal"),
        (["-D", "screen.terms.0.encoding=GBK"], "screen.terms.0.encoding is internal"),
        (["-r", "0"], "--reducers is 0"),
        (["-D", "mapreduce.job.reduces=0", "--by", "term"], "--reducers is 0"),
        (["--mask", "a", "--mask", "b"], "--mask is given twice"),
        (["--mask", ""], "--mask needs a path"),
        (["--report", "a.html", "--report", "b.html"], "--report is given twice"),
        (["--list-delimiter", ",", "--list-delimiter", "|"], "no list follows --list-delimiter ,"),
        (
            ["--list-encoding", "GBK", "--allow", "terms.txt", "--list-encoding", "Big5"],
            "no list follows --list-encoding Big5",
        ),
    ],
)
def test_usage_errors(millrace, write, tmp_path, options, message):
    write("terms.txt", "zorp")
    assert message in millrace.error("screen", "--terms", "terms.txt", *options, "terms.txt")
    assert os.listdir(tmp_path) == ["terms.txt"]


def test_a_repeated_list_encoding_applies_to_the_lists_after_it(screen, write):
    write("gbk.txt", "蓝莓".encode("gbk"))
    write("big5.txt", "麵包".encode("big5"))
    lists = ["--list-encoding", "GBK", "--terms", "gbk.txt"]
    lists += ["--list-encoding", "Big5", "--terms", "big5.txt"]
    rows = screen("云朵", *lists, stdin="云朵 蓝莓 麵包")
    assert [row[3] for row in rows] == ["云朵", "蓝莓", "麵包"]


def test_a_run_that_skipped_everything_is_not_clean(millrace, screen, write, tmp_path):
    write("in/.git/HEAD", "zorp")
    (tmp_path / "empty").mkdir()
    assert screen("zorp", "empty", status=0) == []
    command = "screen", "--terms", "terms.txt", "-q", "in"
    assert "read no document, and skipped 1 hidden" in millrace.error(*command)
    write("in/a.txt", "blix")
    assert "--include" in millrace.error(*command, "--include", "*.md")
    millrace(*command, status=0)


def test_exit_status(millrace, screen, write):
    write("clean.txt", "blix")
    write("gbk.txt", "蓝莓".encode("gbk"))
    assert screen("蓝莓", "clean.txt", status=0) == []
    assert screen("蓝莓", "-q", stdin="蓝莓")[0][3] == "蓝莓"
    assert "missing.txt" in millrace.error("screen", "--terms", "terms.txt", "missing.txt")
    assert "--encoding" in millrace.error("screen", "--terms", "terms.txt", "clean.txt", "gbk.txt")
    assert "--terms" in millrace.error("screen", "clean.txt")
    assert "nowhere.txt" in millrace.error("screen", "--terms", "nowhere.txt", "clean.txt")


def test_loose_hits_are_labelled(screen):
    rows = screen("蓝莓", "--loose", stdin="蓝莓 藍*莓")
    assert [(row[2], row[6]) for row in rows] == [("1", "strict"), ("4", "loose")]


def test_csv_and_json_keep_text_as_text(millrace, write):
    write("terms.txt", '=zorp\tsay "no"\n')
    line = '=zorp, "x" \x1b[2J'
    command = "screen", "--terms", "terms.txt", "--format"
    row = json.loads(millrace.text(*command, "json", stdin=line, status=1))
    del row["document"]
    assert row == {"line": 1, "column": 1, "term": "=zorp", "category": 'say "no"', "context": line}
    table = millrace(*command, "csv", stdin=line, status=1).stdout.decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(table))
    assert (row["term"], row["context"]) == ("'=zorp", '\'=zorp, "x" \\x1B[2J')
    totals = millrace.text(*command, "json", "--by", "term", stdin=line, status=1)
    assert json.loads(totals) == {"term": "=zorp", "hits": 1}


def test_a_terminal_gets_colour_and_no_other_controls(millrace, write):
    write("terms.txt", "zorp\t\x1b[5m\n")
    write("\x1b[2J.txt", "\x1b]0;x\x07 Zorp \u009b2J")
    leader, follower = pty.openpty()
    millrace("screen", "--terms", "terms.txt", "\x1b[2J.txt", stdout=follower, status=1, env={})
    output = os.read(leader, 4096).decode()
    os.close(leader)
    os.close(follower)
    assert re.findall("[\x1b\x07\x9b]\\S*", output) == ["\x1b[1;31mZorp\x1b[0m"]


def test_context_stays_short_on_a_huge_line(screen):
    filler = "字" * 3_000_000
    text = f"{filler}zorp{' ' * 4000}blix{filler}"
    ((_, line, column, _, _, context),) = screen("zorp blix", "--memory", "64M", stdin=text)
    assert (line, column) == ("1", "3000001")
    assert context == f"…{'字' * 16}zorp … blix{'字' * 16}…"


def test_a_match_over_the_length_limit_is_an_error(millrace, write):
    write("terms.txt", "zorp\n")
    write("a.txt", "one\nzo" + "\u200b" * 9000 + "rp")
    assert "a.txt: at byte 4" in millrace.error("screen", "--terms", "terms.txt", "a.txt")


def find_expected_positions(text):
    """Yields the line, column and term of each hit that the next test expects."""
    wrap = r"[ ]*(?:\r\n|\n)[ ]*"
    patterns = {
        "zorp blix": rf"\bzorp(?:{wrap}| +)blix\b",
        "蓝莓": f"蓝(?:{wrap})?莓(?!(?:{wrap})?派)",
    }
    for start, term in sorted(
        (match.start(), term)
        for term, pattern in patterns.items()
        for match in re.finditer(pattern, text, re.ASCII)
    ):
        yield [str(text.count("\n", 0, start) + 1), str(start - text.rfind("\n", 0, start)), term]


def test_rows_are_the_same_at_any_thread_count_split_size_and_budget(screen, write):
    rng = random.Random(1)
    fragments = ["zorp", "blix", "zorp\n", " ", " ", "\r\n", "\n", "蓝", "莓", "派", "蓝\n莓\n"]
    text = "".join(rng.choices(fragments, k=3000))
    write("a.txt", text)
    write("allow.txt", "蓝莓派")
    args = "zorp blix\n蓝莓", "--allow", "allow.txt", "a.txt"
    rows = screen(*args)
    assert [row[1:4] for row in rows] == list(find_expected_positions(text))
    assert len(rows) > 200
    totals = screen(*args, "--by", "term")
    for options in (
        ["-j", "1", "--max-split", "3"],
        ["-j", "5", "--max-split", "97", "--memory", "64M"],
    ):
        assert screen(*args, *options) == rows
        assert screen(*args, *options, "--by", "term") == totals


def test_columns_add_up_over_the_blocks_of_one_line(screen, write):
    write("a.txt", "first\n" + "é zorp 蓝莓" * 60_000)
    rows = screen("zorp", "-j", "3", "a.txt")
    assert [(row[1], row[2]) for row in rows] == [("2", str(3 + 9 * i)) for i in range(60_000)]


def test_positions_continue_across_the_slices_of_a_block_with_dense_hits(screen, write):
    write("a.txt", "咕咕咕咕\r\n\r\n" * 4000)
    rows = screen("咕\n咕咕\n咕咕咕\n咕咕咕咕", "a.txt")
    assert [row[1:4] for row in rows] == [
        [str(line), str(column), "咕" * size]
        for line in range(1, 8000, 2)
        for column in range(1, 5)
        for size in range(1, 6 - column)
    ]


def test_positions_among_dense_hits_and_replaced_bytes(screen, write):
    write("a.txt", b"\xff\xff\xff\xffa " * 34_000 + b"\nb a\n")
    expected = [["1", str(5 + 6 * index)] for index in range(34_000)] + [["2", "3"]]
    assert [row[1:3] for row in screen("a", "--bad-bytes", "replace", "a.txt")] == expected


def test_more_terms_than_the_mappers_cache_holds(screen):
    terms = "\n".join(f"t{number}" for number in range(140_000))
    rows = screen(terms, "--by", "term", stdin=f"{terms}\n{terms}")
    assert rows == [[term, "2"] for term in sorted(terms.split())]


def test_a_users_job_finds_what_the_command_finds(example, millrace, root, write):
    write("terms.txt", (root / "examples/data/terms.txt").read_bytes())
    articles = root / "examples/data/articles"
    expected = {"miracle cure": 1, "zorp blix": 1, "蓝莓": 2}
    assert example("listed_terms").rows("--max-split", "5", articles) == expected
    assert (
        millrace.rows("screen", "--terms", "terms.txt", "--by", "term", articles, status=1)
        == expected
    )
