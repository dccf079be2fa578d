"""The file that --report writes, and the data in it. tests/integration/test_report.py draws it."""

import json
import os
import random
import re
import resource
import sqlite3
import stat
import subprocess
import time
from collections import Counter

import pytest

COMMANDS = [["count"], ["screen", "--terms", "terms.txt"]]

# The first lines of a report of version 0.2.0.
RELEASED_REPORT = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Millrace report</title>
"""


@pytest.fixture(autouse=True)
def terms(write):
    write("terms.txt", "zorp\tspam\nzorp\tabuse\n蓝莓\tspam\nquen\n")


@pytest.fixture
def read_page_data(tmp_path):
    def read():
        page = (tmp_path / "out.html").read_text()
        return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])

    return read


def test_count_totals_cover_what_the_rows_do_not(millrace, write, tmp_path, read_page_data):
    counts = Counter({f"w{rank}": 1 + 5000 // rank for rank in range(1, 200_001)})
    write("a.txt", "\n".join(counts.elements()))
    options = "count", "--top", "3", "--min-count", "2", "a.txt"
    assert millrace.text(*options, "--report", "out.html") == millrace.text(*options)

    data = read_page_data()
    ranked = sorted(counts.items(), key=lambda row: (-row[1], row[0]))
    assert (data["total"], data["distinct"], data["once"]) == (counts.total(), 200_000, 195_000)
    assert data["rows"] == [list(row) for row in ranked[:2000]]
    assert all(ranked[rank - 1][1] == count for rank, count in data["ranks"])
    assert (data["ranks"][0][0], data["ranks"][-1][0]) == (1, 200_000)
    assert (tmp_path / "out.html").stat().st_size < 100_000


def test_a_database_url_is_not_in_the_page(millrace, tmp_path, read_page_data):
    sqlite3.connect(tmp_path / "secret.db").execute("CREATE TABLE t AS SELECT 'zorp' AS text")
    millrace(
        "count", "--db", "sqlite:secret.db", "--query", "SELECT * FROM t", "--report", "out.html"
    )
    assert read_page_data()["rows"] == [["zorp", 1]]
    assert "secret" not in (tmp_path / "out.html").read_text()


def test_a_warning_names_an_option_as_its_flag(millrace, write, read_page_data):
    write("terms.txt", 'zorp\nquen\n"blix"\n')
    result = millrace("screen", "--terms", "terms.txt", "--report", "out.html")
    (warning,) = read_page_data()["warnings"]
    assert "--list-delimiter" in warning and warning in result.stderr


def test_a_huge_word_is_truncated(millrace, read_page_data):
    millrace("count", "--report", "out.html", "-o", "parts", "-r", "3", stdin="山" * 100_000)
    assert read_page_data()["rows"] == [["山" * 66 + "…", 1]]


@pytest.mark.parametrize("by", ["hit", "term", "category", "document", "verdict"])
def test_screen_shows_the_same_whatever_it_prints(millrace, write, read_page_data, by):
    rng = random.Random(1)
    for index in range(9):
        write(f"in/{index}.txt", " ".join(rng.choices(["zorp", "蓝莓", "a\n"], k=index * 100)))
    screen = "screen", "--terms", "terms.txt", "--max-split", "700", "in"
    plain = millrace(*screen, "--by", by, status=1)
    reported = millrace(*screen, "--by", by, "--report", "out.html", status=1)
    assert (reported.stdout, reported.stderr) == (plain.stdout, plain.stderr)

    data = read_page_data()
    for key, name in [("terms", "term"), ("categories", "category")]:
        totals = millrace.rows(*screen, "--by", name, status=1)
        assert (dict(data[key]["rows"]), data[key]["all"]) == (totals, len(totals))
    verdicts = millrace.text(*screen, "--by", "verdict", "--format", "json", status=1).splitlines()
    expected = sorted(map(json.loads, verdicts), key=lambda row: -row["hits"])
    assert data["verdicts"] == [{**row, "kept": ""} for row in expected]
    terms = Counter(term for row in expected for term in row["terms"].split(",") if term)
    assert dict(data["documentsByTerm"]["rows"]) == terms
    assert (data["flagged"], data["lists"]) == (8, [["terms", "terms.txt"]])
    hits = list(map(json.loads, millrace.text(*screen, "--format", "json", status=1).splitlines()))
    assert data["hits"] == len(hits) > len(data["samples"]) == 1000
    for hit, sample in zip(hits, data["samples"], strict=False):
        sample["context"] = sample["before"] + sample["match"] + sample["after"]
        assert hit.items() <= sample.items()


def test_the_verdicts_are_the_flagged_and_then_the_first_clean(millrace, write, read_page_data):
    write("a.jsonl", '{"t":"clean"}\n' * 30_000 + '{"t":"zorp"}\n')
    millrace("screen", "--term", "zorp", "--report", "out.html", "a.jsonl", status=1)
    data = read_page_data()
    expected = [f"a.jsonl:{line}" for line in [30_001, *range(1, 1000)]]
    assert [row["document"] for row in data["verdicts"]] == expected
    assert data["lists"] == [["terms", "term: zorp"]]
    assert abs(data["time"] - time.time()) < 600


def test_the_top_terms_are_exact_when_many_terms_have_hits(millrace, write, read_page_data):
    terms = [f"t{index}x" for index in range(30_000)]
    occurrences = random.Random(2).choices(terms, k=100_000)
    write("terms.txt", "\n".join(terms))
    write("a.txt", "\n".join(occurrences))
    options = "--terms", "terms.txt", "--by", "category", "--report", "out.html"
    millrace("screen", *options, "a.txt", status=1)

    data = read_page_data()
    ranked = sorted(map(list, Counter(occurrences).items()), key=lambda row: (-row[1], row[0]))
    assert data["terms"] == {"all": len(ranked), "rows": ranked[:1000]}
    assert data["categories"]["rows"] == [["terms", len(occurrences)]]


@pytest.mark.parametrize("command", COMMANDS)
def test_an_earlier_report_is_not_read(millrace, write, tmp_path, command):
    write("in/a.txt", "blix")
    write("in/out.html", RELEASED_REPORT + "zorp")
    result = millrace(*command, "--report", "in/out.html", "in")
    assert b"zorp" not in result.stdout and "in/out.html" in result.stderr
    assert "also the output" in millrace.error(*command, "--report", "in/out.html", "in/out.html")
    assert sorted(path.name for path in (tmp_path / "in").iterdir()) == ["a.txt", "out.html"]


@pytest.mark.parametrize("command", COMMANDS)
def test_an_invalid_path_is_rejected_before_any_input_is_read(millrace, write, command):
    existing = write("a.txt", "zorp")
    write("directory.html/b.txt", "")
    assert "ends in .html" in millrace.error(*command, "--report", "a.txt", "a.txt")
    assert "missing/out.html" in millrace.error(*command, "--report", "missing/out.html", "a.txt")
    assert "is a directory" in millrace.error(*command, "--report", "directory.html", "a.txt")
    assert existing.read_text() == "zorp"


@pytest.mark.parametrize("command", COMMANDS)
def test_a_failure_leaves_the_earlier_report(millrace, write, tmp_path, command):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    earlier = write("out.html", RELEASED_REPORT)
    millrace.error(*command, "--report", "out.html", stdin=b"\xff")
    result = millrace(*command, "--report", "out.html", preexec_fn=limit_file_size, status=2)
    assert "cannot write the report out.html" in result.stderr
    assert earlier.read_text() == RELEASED_REPORT
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.html", "terms.txt"]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("content", ["<p>zorp</p>", "", RELEASED_REPORT.replace("Millrace", "My")])
def test_only_an_earlier_report_is_replaced(millrace, write, tmp_path, command, content):
    page = write("site/index.html", content)
    write("site/other.html", "blix")
    for inputs in ("site", "site/other.html"):
        message = millrace.error(*command, "--report", "site/index.html", inputs)
        assert "--report replaces only an earlier report" in message
    assert page.read_text() == content
    assert sorted(os.listdir(tmp_path / "site")) == ["index.html", "other.html"]


def test_a_named_pipe_is_not_replaced(millrace, tmp_path):
    os.mkfifo(tmp_path / "out.html")
    assert "only an earlier report" in millrace.error("count", "--report", "out.html")
    assert (tmp_path / "out.html").is_fifo()


@pytest.mark.parametrize("command", COMMANDS)
def test_a_replaced_report_keeps_its_mode(millrace, write, read_page_data, command):
    page = write("out.html", RELEASED_REPORT)
    for mode in (0o600, 0o664):
        page.chmod(mode)
        millrace(*command, "--report", "out.html", write(f"{mode}.txt", "blix").name)
        assert read_page_data()["inputs"] == f"{mode}.txt"
        assert stat.S_IMODE(page.stat().st_mode) == mode


@pytest.mark.parametrize("command", COMMANDS)
def test_a_failure_to_write_the_report_leaves_no_part_files(millrace, tmp_path, command):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    options = "--report", "out.html", "-o", "out"
    millrace.error(*command, *options, stdin="zorp", preexec_fn=limit_file_size)
    assert os.listdir(tmp_path) == ["terms.txt"]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_signal_leaves_no_output_and_no_draft(millrace, tmp_path, command):
    options = "--report", "out.html", "-o", "out"
    with millrace.start(*command, *options, stdin=subprocess.PIPE) as job:
        # This exceeds the pipe's capacity, so it returns after the outputs are staged.
        job.stdin.write(b"zorp blix\n" * 200_000)
        job.stdin.flush()
        assert len(os.listdir(tmp_path)) > 1
        job.terminate()
        assert job.wait(timeout=60) != 0
    assert os.listdir(tmp_path) == ["terms.txt"]


def test_a_terminal_that_cannot_be_written_leaves_no_report(millrace, tmp_path):
    leader, follower = os.openpty()
    read_only = os.open(os.ttyname(follower), os.O_RDONLY | os.O_NOCTTY)
    for command in (["count", "--top", "1"], COMMANDS[1]):
        result = millrace(
            *command, "--report", "out.html", stdin="zorp", stdout=read_only, env={}, status=2
        )
        assert "cannot write to the terminal" in result.stderr
        assert os.listdir(tmp_path) == ["terms.txt"]
    for descriptor in (leader, follower, read_only):
        os.close(descriptor)
