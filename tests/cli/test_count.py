"""The operands, common options and messages of `count` and `wordcount`."""

import os
import pty
import re
import subprocess
import threading
import time

import pytest


def test_reads_files_directories_globs_and_standard_input(millrace, write):
    write("a.txt", "one")
    write("posts/deep/b.md", "two")
    write("logs/1.log", "three")
    write("logs/2.log", "three")
    write("logs/other.txt", "never")
    write("odd[1].txt", "four")
    rows = millrace.rows(
        "count", "a.txt", "posts", "logs/{1,2}.l?g", "-", "odd[1].txt", stdin="one"
    )
    assert rows == {"one": 2, "two": 1, "three": 2, "four": 1}


def test_with_no_operand_reads_standard_input(millrace):
    assert millrace.text("count", stdin="\ufeffb a\r\nb") == "a\t1\nb\t2\n"


def test_a_file_named_twice_counts_twice(millrace, write):
    write("a", "word")
    assert millrace.rows("count", "a", "a") == {"word": 2}


def test_count_reads_underscore_names_and_wordcount_does_not(millrace, write, tmp_path):
    for name in [
        "_posts/a",
        "job/_SUCCESS",
        "job/_metadata",
        "_logs/a",
        "_temporary/a",
        ".git/a",
        "plain",
    ]:
        write(f"in/{name}", name)
    assert list(millrace.rows("count", "in")) == ["_posts/a", "plain"]
    assert list(millrace.rows("count", "in/job/_SUCCESS", "in/.git")) == [".git/a", "job/_SUCCESS"]
    millrace("wordcount", "in/*", "out")
    assert (tmp_path / "out/part-r-00000").read_text() == "plain\t1\n"


def test_delimiters_are_any_characters(millrace):
    rows = millrace.rows("count", "-d", "，、\\t", stdin="蓝莓，a b、蓝莓\t，\r\n")
    assert rows == {"a b": 1, "蓝莓": 2}


def test_repeated_delimiters_add_up(millrace):
    assert millrace.rows("count", "-d", ",", "-d", ";", stdin="a,b;a") == {"a": 2, "b": 1}


def test_sort_by_count_breaks_ties_by_word(millrace):
    text = "c b b a z z " + "y " * 300
    assert (
        millrace.text("count", "--sort", "count", stdin=text) == "y\t300\nb\t2\nz\t2\na\t1\nc\t1\n"
    )
    assert millrace.text("count", "--top", "2", stdin=text) == "y\t300\nb\t2\n"
    assert len(millrace.rows("count", "--top", "99", stdin=text)) == 5


@pytest.mark.parametrize("top", [1, 10, 20_000])
def test_top_of_a_large_vocabulary(millrace, top):
    counts = {f"{'x' * (n % 140)}{n}": 1 + n * n % 3 for n in range(60_000)}
    text = "".join(f"{word} " * count for word, count in counts.items())
    ranked = sorted(counts.items(), key=lambda row: (-row[1], row[0]))
    assert list(millrace.rows("count", "--top", str(top), stdin=text).items()) == ranked[:top]


def test_parts_sorted_by_count_keep_hadoops_partition(millrace, tmp_path):
    millrace("count", "--sort", "count", "-r", "2", "-o", "out", stdin="a b c c d d d")
    assert (tmp_path / "out/part-r-00000").read_text() == "c\t2\na\t1\n"
    assert (tmp_path / "out/part-r-00001").read_text() == "d\t3\nb\t1\n"


def test_hadoops_keys_are_honoured(millrace, write, tmp_path):
    write("in/a", "a b")
    write("in/sub/b", "c")
    result = millrace(
        *["wordcount", "-Dmapred.reduce.tasks=2", "-D", "mapreduce.output.basename=words"],
        *["-D", "mapreduce.output.textoutputformat.separator=, ", "-D", "mapreduce.job.name=n"],
        *["-D", "mapreduce.fileoutputcommitter.marksuccessfuljobs=FALSE"],
        *["-D", "mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs=true"],
        *["-D", "mapreduce.task.io.sort.mb=500", "--stats", "in", "new/parent/out/"],
    )
    parts = {part.name: part.read_text() for part in (tmp_path / "new/parent/out").iterdir()}
    assert parts == {"words-r-00000": "a, 1\n", "words-r-00001": "b, 1\n"}
    assert "Job: n\n" in result.stderr


def test_splits_are_hadoops(millrace, write, tmp_path):
    for size, parts in [(110, 1), (111, 2)]:
        write("in", "a" * size)
        millrace("wordcount", "-r", "0", "--max-split", "100", "in", f"out{size}")
        assert len(list((tmp_path / f"out{size}").glob("part-m-*"))) == parts
    millrace("wordcount", "-r0", "--max-split", "10", "--min-split", "50", "in", "out")
    assert len(list((tmp_path / "out").glob("part-m-*"))) == 3


def test_stats_name_the_job_and_its_outcome(millrace):
    stats = millrace("count", "--stats", "--name", "nightly", stdin="a a\n\nb").stderr
    assert stats.startswith("Job: nightly\nOutcome: SUCCEEDED\n")
    assert "Map input records=3\n" in stats
    assert "Outcome: FAILED" in millrace.error("count", "--stats", "absent")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Usage: millrace COMMAND"),
        (["cuont"], 'unknown command "cuont"'),
        (["count", "--bogus"], "unknown option --bogus"),
        (["count", "--bogus=secret"], "unknown option --bogus;"),
        (["count", "-Z"], "unknown option -Z"),
        (["count", "--top"], "--top needs a value"),
        (["count", "--top", "-1"], "--top takes a whole number"),
        (["count", "--stats=yes"], "--stats takes no value"),
        (["count", "-j", "0"], "--threads takes a whole number from 1"),
        (["count", "--max-split", "big"], "--max-split takes a size"),
        (["count", "--words", "all"], "--words takes one of whitespace, letters"),
        (["count", "--words", "letters", "-d", ","], "--delimiter"),
        (["count", "--list-delimiter", ",", "--list-delimiter", ";"], "no list follows"),
        (["count", "--report", "a.html", "--report", "b.html"], "--report is given twice"),
        (["count", "--report", ""], "--report needs a path"),
        (["count", "-D", "count.min-count=9", "good"], "count.min-count is internal"),
        (["count", "--top", "1", "--sort", "word"], "--top sorts by count"),
        (["count", "-d", ""], "a delimiter is one or more"),
        (["count", "-D", "novalue"], "-D takes KEY=VALUE"),
        (["count", "-D", "textinputformat.record.delimiter=;"], "would change Hadoop's result"),
        (["count", "-D", "mapreduce.output.basename=../x"], "cannot start the name"),
        (["count", "--top", "1", "-r", "2", "-o", "out"], "--top requires one reducer"),
        (["count", "--memory", "1M"], "give --memory 32M or more"),
        (["count", "--temp-dir", "absent"], "absent is not a directory"),
        (["count", "-", "-"], "only once"),
        (["wordcount", "good"], "output directory"),
        (["wordcount", "good", "absent", "out"], "input absent does not exist"),
        (["wordcount", "*.none", "out"], "no file matches the pattern *.none"),
        (["wordcount", "good", "bad", "out"], "bad: line 2, byte offset 7"),
        (["wordcount", "bad", "out"], "--bad-bytes replace"),
    ],
)
def test_a_usage_or_input_error_is_named_and_leaves_no_output(
    millrace, write, tmp_path, arguments, message
):
    write("good", "a b")
    write("bad", b"fine\nab\xffcd")
    assert message in millrace.error(*arguments)
    assert sorted(os.listdir(tmp_path)) == ["bad", "good"]


def test_replacing_bad_bytes_reports_their_count(millrace):
    result = millrace("count", "--bad-bytes", "replace", stdin=b"a\xff a\xe4\xb8")
    assert result.stdout.decode() == "a\ufffd\t2\n"
    assert "replaced 2" in result.stderr


@pytest.mark.parametrize(
    ("output", "message"), [("out", b"out already exists"), ("link", b"link is a broken link")]
)
def test_an_existing_output_is_rejected_before_reading(millrace, tmp_path, output, message):
    (tmp_path / "out").mkdir()
    (tmp_path / "link").symlink_to("nowhere")
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with millrace.start("count", "-o", output, **pipes) as job:
        assert job.wait(timeout=30) == 2
        assert message in job.stderr.read()


def test_help_has_examples_and_version_names_the_instructions(millrace):
    for command in [[], ["count"], ["wordcount"]]:
        assert "Examples:\n  millrace " in millrace.text(*command, "--help")
    assert re.fullmatch(r"millrace \d+\.\d+\.\d+ \(\w+\)\n", millrace.text("--version"))


def run_on_terminal(millrace, *arguments, write_input):
    """Returns the terminal output, while `write_input(stdin, output)` supplies the input."""
    leader, follower = pty.openpty()
    output = bytearray()

    def read_terminal():
        try:
            while chunk := os.read(leader, 4096):
                output.extend(chunk)
        except OSError:
            pass  # The other side closed.

    reader = threading.Thread(target=read_terminal)
    reader.start()
    with millrace.start(*arguments, stdin=subprocess.PIPE, stdout=follower, stderr=follower) as job:
        os.close(follower)
        write_input(job.stdin, output)
    reader.join()
    os.close(leader)
    return output.decode()


def test_a_long_job_shows_progress_and_erases_it(millrace):
    def write_input(stdin, output):
        stdin.write(b"word " * 200_000)
        stdin.flush()
        deadline = time.monotonic() + 30
        while b"/s" not in output and time.monotonic() < deadline:
            time.sleep(0.02)

    output = run_on_terminal(millrace, "count", write_input=write_input)
    assert re.search(r"\r\x1b\[Kmap  [\d.]+ \w+  [\d.]+ \w+/s", output)
    assert output.endswith("\r\x1b[Kword\t200000\r\n")


def test_control_characters_are_escaped_on_a_terminal(millrace):
    output = run_on_terminal(
        millrace, "count", "-q", write_input=lambda stdin, _: stdin.write(b"\x1b[2J")
    )
    assert output == "\\x1B[2J\t1\r\n"
    assert "\\x1B" in millrace.error("count", "no\x1bsuch")
