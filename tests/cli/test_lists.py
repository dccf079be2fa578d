"""Reading term lists, stop lists and dictionaries."""

import json
import subprocess
from pathlib import Path

import pytest

UNICODE = ("--words", "unicode")
CASES = json.loads((Path(__file__).parents[1] / "cases" / "lists.json").read_text())


@pytest.fixture
def screen(millrace, write):
    """Screens with these terms, expecting hits by default. Returns the cells of the rows."""

    def run(terms, *args, status=1, **options):
        write("terms.txt", terms)
        text = millrace.text("screen", "--terms", "terms.txt", *args, status=status, **options)
        return [line.split("\t") for line in text.split("\n")[:-1]]

    return run


@pytest.mark.parametrize("options", [[], ["--by", "term"], ["--report", "page.html"]])
def test_list_warnings_are_printed_once_by_screen(millrace, write, options):
    write("terms.txt", 'glorp\nterm\tcategory\nzorp|a、b|c\tx\n"blix"\tx\n')
    args = "--terms", "terms.txt", "--list-delimiter", "|", "--reducers", "3", "-o", "out"
    stderr = millrace("screen", *args, *options, stdin="zorp", status=1).stderr
    assert stderr.count("terms.txt:1: 'glorp' is taken for a title") == 1
    assert stderr.count("--list-delimiter '|、'") == 1
    assert stderr.count("""terms.txt:4: '"blix"' matches only with its quotes""") == 1


@pytest.mark.parametrize(
    ("content", "message", "remedy"),
    [
        ("\r\n \r\n", "no terms", None),
        ("蓝莓\n".encode("gbk"), "--list-encoding", ("--list-encoding", "GBK")),
        ("zorp、蓝莓、blix\n", "--list-delimiter '、'", ("--list-delimiter", "、")),
        ("苹果 蓝莓 zorp\n", "--list-delimiter ' '", ("--list-delimiter", " ")),
        ("zorp\n" + "x" * 5000, "terms.txt:2: a term is longer", None),
    ],
)
def test_a_bad_list_is_never_a_clean_result(millrace, screen, write, content, message, remedy):
    write("terms.txt", content)
    write("none/.keep", "")
    for by in ("hit", "term"):
        for source in ("-", "none"):
            assert message in millrace.error("screen", "--terms", "terms.txt", "--by", by, source)
    if remedy:
        assert screen(content, *remedy, "--by", "term", stdin="蓝莓") == [["蓝莓", "1"]]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,name\n1,zorp\n2,blix\n3,quen\n", "numbered"),
        (",0\n0,zorp\n1,blix\n2,quen\n", "numbered"),
        ("词表\n序号,敏感词\n101,zorp\n102,blix\n103,quen\n", "numbered"),
        ("zorp,a\nblix,a\nquen,a\nflim,a\nterm,category\nglorp,b\n", "list.csv:5"),
    ],
)
def test_an_ambiguous_table_is_rejected(millrace, write, table, message):
    write("list.csv", table)
    assert message in millrace.error("screen", "--terms", "list.csv", stdin="zorp")


def test_numbers_can_be_terms(screen):
    assert screen("404\tcode\n405\tcode\n500\tcode\n", "--by", "term", stdin="405") == [
        ["405", "1"]
    ]


def test_stop_lists_are_case_folded_and_merged(millrace, write):
    write("en.txt", "\ufeffTHE \r\n\r\nno one\r\nof\r\n")
    write("zh.txt", "的、了".encode("gbk"))
    options = ["--stop-words", "en.txt", "--stop-words", "zh.txt", "--list-encoding", "gbk"]
    options += ["--list-delimiter", "、", *UNICODE]
    text = "The the THE one 我的书"
    assert millrace.rows("count", *options, "-i", stdin=text) == {"one": 1, "我": 1, "书": 1}
    assert set(millrace.rows("count", *options, stdin=text)) == {"The", "the", "one", "我", "书"}


def test_dictionaries_are_merged_and_report_skipped_entries(millrace, write):
    write("a.txt", "云朵面包 20 n\r\n云の蓝莓\r\n")
    write("b.txt", "蓝莓酱油")
    options = *UNICODE, "--dictionary", "a.txt", "--dictionary", "b.txt"
    result = millrace("count", *options, stdin="雲朵麵包配蓝莓酱油")
    assert result.stdout.decode() == "蓝莓酱油\t1\n配\t1\n雲朵麵包\t1\n"
    assert "skipped 1 of the dictionary's entries" in result.stderr


@pytest.mark.parametrize("option", ["--stop-words", "--dictionary"])
def test_list_warnings_are_printed_once_by_count(millrace, write, option):
    write("list.txt", '云朵\n"蓝莓"\n')
    write("a.txt", "云朵 蓝莓\n" * 100)
    result = millrace("count", *UNICODE, option, "list.txt", "--max-split", "99", "a.txt")
    assert result.stderr.count("list.txt:2: '\"蓝莓\"' matches only with its quotes") == 1


def test_a_stop_list_may_be_a_pipe(millrace):
    script = '"$0" count --stop-words <(echo the) <<<"the zorp"'
    assert subprocess.check_output(["bash", "-c", script, millrace.path]) == b"zorp\t1\n"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_list_layout(millrace, write, case):
    for name, file in case["files"].items():
        write(name, file["text"] if "text" in file else bytes.fromhex(file["hex"]))
    status = 1 if case["args"][0] == "screen" else 0
    assert millrace.rows(*case["args"], status=status) == case["expected"]


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("zorp=spam\nblix=spam\n", "confirm with the header line 'term=category'"),
        ("1 zorp\n2 blix\n", "read without their number"),
        ("zorp\nblix\n- quen\n", "terms.txt:3: '- quen' matches only with its number or bullet"),
        ("zorp\na\nb\nc\nd:e\nf:g\nh:i\n", "terms.txt:5: 'd:e' may be a term and its category"),
        ("term=category\nzorp=spam\nblix=spam\n", None),
        ("1. zorp\n2. blix\n", None),
        ("zorp\n6.4\n18+\niphone 15\na=b\n", None),
    ],
)
def test_only_uncertain_structure_gives_a_warning(millrace, write, content, warning):
    write("terms.txt", content)
    stderr = millrace("screen", "--terms", "terms.txt", stdin="zorp", status=1).stderr
    assert warning in stderr if warning else "terms.txt" not in stderr


def test_a_dictionary_may_be_json_or_have_labels(millrace, write):
    for content in ('[{"word": "数据库", "frequency": 0}, "云朵面包"]', "数据库=0\n云朵面包=2000"):
        write("words.txt", content)
        rows = millrace.rows("count", *UNICODE, "--dictionary", "words.txt", stdin="数据库云朵面包")
        assert rows == {"数据": 1, "库": 1, "云朵面包": 1}


def test_an_allowed_phrase_is_never_shortened(screen, write):
    write("allow.txt", "蓝莓 果酱\n草莓 果酱\nMoby Dick\n")
    options = "--allow", "allow.txt", "--by", "term"
    text = "蓝莓 果酱, 蓝莓, Moby Dick, dick"
    expected = [["dick", "1"], ["蓝莓", "1"]]
    assert sorted(screen("蓝莓\ndick", *options, stdin=text)) == expected
    assert sorted(screen("蓝莓 dick", *options, "--list-delimiter", " ", stdin=text)) == expected


def test_a_repeated_list_delimiter_applies_to_the_lists_after_it(millrace, write):
    write("literal.txt", "[zorp]\n[blix]\n")
    write("numbered.txt", "1. quen\n2. dorn\n")
    literal = "--list-delimiter", "\\n", "--terms", "literal.txt"
    numbered = "--terms", "numbered.txt"
    message = millrace.error("screen", *literal, *numbered, stdin="quen")
    assert "numbered.txt" in message and "--list-delimiter '' after it" in message
    reset = "--list-delimiter", ""
    for lists in ((*literal, *reset, *numbered), (*numbered, *literal, *reset)):
        rows = millrace.rows("screen", *lists, "--by", "term", stdin="[zorp] quen", status=1)
        assert rows == {"[zorp]": 1, "quen": 1}


def test_a_single_list_delimiter_applies_to_all_lists(screen, write):
    write("more.txt", "quen,dorn")
    options = "--list-delimiter", ",", "--terms", "more.txt", "--by", "term"
    assert sorted(screen("zorp,blix", *options, stdin="blix dorn")) == [
        ["blix", "1"],
        ["dorn", "1"],
    ]


def test_dictionaries_need_the_same_delimiter(millrace, write):
    write("a.txt", "云朵面包、蓝莓酱油")
    lists = "--list-delimiter", "、", "--dictionary", "a.txt", "--list-delimiter", ""
    message = millrace.error("count", *UNICODE, *lists, "--dictionary", "a.txt", stdin="云朵")
    assert "the same --list-delimiter" in message
