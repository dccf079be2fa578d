"""The output of `count` that appears only on a terminal."""

import contextlib
import os
import pty
import unicodedata

import pytest

CHINESE = "数据库工程师喜欢互联网，工程师维护服务器。\n"


@pytest.fixture
def run_on_terminal(millrace, write):
    def run(text, *options):
        leader, follower = pty.openpty()
        process = millrace.start(
            "count", *options, write("in.txt", text), stdout=follower, stderr=follower
        )
        os.close(follower)
        output = b""
        with contextlib.suppress(OSError):  # Linux reports the other side's closing as an error.
            while chunk := os.read(leader, 1 << 16):
                output += chunk
        os.close(leader)
        assert process.wait() == 0
        # A slow machine shows a progress line, and then erases it.
        return output.decode().replace("\r\n", "\n").rpartition("\x1b[K")[2]

    return run


def get_display_width(text):
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def test_each_group_has_its_own_table(run_on_terminal):
    records = '{"g":"a","t":"x x y"}\n{"t":"z"}\n'
    options = "--input-format", "jsonl", "--field", "t", "--group-by", "g", "--top", "2"
    assert run_on_terminal(records, *options).splitlines() == [
        *("(no value)", "#  word  count", "1  z         1  " + "█" * 40, ""),
        *("a", "#  word  count", "1  x         2  " + "█" * 40, "2  y         1  " + "█" * 20, ""),
        "4 in all, 3 distinct within their groups",
    ]


def test_top_is_a_table_with_shares_of_all_words(run_on_terminal):
    assert run_on_terminal(
        "zorp " * 1000 + "蓝莓酱 " * 525 + "a " * 475, "--top", "2"
    ).splitlines() == [
        "#  word    count    share",
        "1  zorp    1,000   50.00%  " + "█" * 40,
        "2  蓝莓酱    525   26.25%  " + "█" * 21,
        "",
        "2,000 in all, 3 distinct",
    ]


def test_the_table_fits_the_terminal_and_escapes_controls(run_on_terminal):
    table = run_on_terminal("长" * 500 + " \x1b[2Jzorp", "--top", "5", "--documents", "-q")
    assert "\x1b" not in table and "[2Jzorp" in table and "长…" in table
    rows = table.splitlines()[1:3]
    assert len({get_display_width(row.partition("%")[0]) for row in rows}) == 1
    assert max(map(get_display_width, rows)) <= 80


def test_a_pipe_or_a_chosen_format_stays_plain(millrace, run_on_terminal):
    assert millrace.text("count", "--top", "1", stdin="a b a") == "a\t2\n"
    assert run_on_terminal("a b a", "--top", "1", "--format", "tsv") == "a\t2\n"


def test_unspaced_chinese_gets_one_hint(run_on_terminal):
    assert run_on_terminal(CHINESE * 50_000).count("--words unicode") == 1


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (CHINESE, ["--words", "whitespace"]),
        (CHINESE, ["-q"]),
        ("数据库 工程师 喜欢 互联网", []),
        ("mostly English words " * 9 + CHINESE, []),
    ],
)
def test_no_hint_where_it_would_not_help(run_on_terminal, text, options):
    output = run_on_terminal(text, *options)
    assert "\t" in output and "--words" not in output


def test_no_hint_without_a_terminal(millrace):
    assert millrace("count", stdin=CHINESE).stderr == ""
