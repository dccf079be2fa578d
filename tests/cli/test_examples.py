"""The programs in examples/."""

import pytest


@pytest.mark.parametrize("name", ["wordcount", "wordcount_by_line", "wordcount_no_combiner"])
def test_word_counts_match_hadoop(example, root, tmp_path, name):
    case = root / "tests/cases/hadoop/several-files"
    example(name)("-r", "4", "-o", "out", case / "input")
    for part in (case / "expected").iterdir():
        assert (tmp_path / "out" / part.name).read_bytes() == part.read_bytes()


def test_comma_fields(example):
    assert example("wordcount_comma").rows(stdin="a b,c\nc,\n") == {"a b": 1, "c": 2}
    assert example("wordcount_comma").rows("-Ddelimiter=;", stdin="a,b;c") == {"a,b": 1, "c": 1}


def test_letters(example):
    text = "stone stone, don't Stone"
    assert example("wordcount_letters").rows(stdin=text) == {"Stone": 1, "stone": 1}
    assert example("wordcount_letters").counters(stdin=text)["Dropped words"] == 2


def test_sort_lines(example):
    assert example("sort_lines").text(stdin="b\n\nab\r\nb\na") == "\na\nab\nb\nb\n"


def test_inverted_index(example, write):
    write("b", "mill race\n" * 1000)
    write("a", "mill wheel")
    index = example("inverted_index").text("--max-split", "100", "b", "a")
    assert index == "mill\ta,b\nrace\tb\nwheel\ta\n"


def test_mean_word_length(example, write):
    write("a", "a bb\ncc dddd\n")
    write("b", "mill")
    assert example("mean_word_length").text("--max-split", "3", "a", "b") == "a\t2.25\nb\t4\n"


def test_secondary_sort(example, root):
    trails = example("secondary_sort").text(root / "examples/data/visits.txt")
    assert trails == "v1\t/home > /pricing > /docs\nv2\t/home > /pricing\n"
    message = example("secondary_sort").error(stdin="v1 1 /a\nv1 soon /b\n")
    assert "standard input, on the line at byte offset 8: expected: visitor" in message


def test_join(example, root):
    rows = example("join").text(root / "examples/data/shops.tsv", root / "examples/data/orders.tsv")
    assert rows == "North mill\twheat\nRiver bakery\toats\nRiver bakery\trye\nunknown 4\tbarley\n"


def test_join_takes_tables_as_a_spreadsheet_saves_them(example, write):
    write("names", "\ufeff1\tNorth mill\r\n\t\r\n\r\n1\tNorth mill\r\n")
    write("items", "\ufeff1\twheat\r\n \r\n\t\r\n1\trye")
    assert example("join").text("names", "items") == "North mill\trye\nNorth mill\twheat\n"
    write("names", "1\tNorth mill\n1\tSouth mill\n")
    assert "two names" in example("join").error("names", "items")


def test_tf_idf(example, write):
    write("a", "the mill " * 3 + "\nthe wheel")
    write("b", "The wheel 蓝莓")
    write("c", "the")
    options = "--max-split", "3", "a", "b", "c"
    assert example("tf_idf").text(*options) == (
        "a\tmill\t3.296\na\twheel\t0.405\nb\t蓝莓\t1.099\nb\twheel\t0.405\n"
    )
    assert example("tf_idf").text("-Dkeywords=1", *options) == "a\tmill\t3.296\nb\t蓝莓\t1.099\n"


def test_log_likelihood(example, write):
    write("a", "mill " * 6 + "the " * 4)
    write("b", "Mill " * 2 + "the " * 8 + "蓝莓 " * 10)
    assert example("log_likelihood").text("a", "b") == (
        "mill\t5.81\t6\t2\nthe\t0\t4\t8\n蓝莓\t-8.11\t0\t10\n"
    )
    write("empty", "...")
    assert "no words" in example("log_likelihood").error("a", "empty")
