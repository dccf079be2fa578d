"""`--csv-escape`, and Excel's `sep=` line."""

import random
from collections import Counter

import pytest

from tests.cli.test_records import TEXT, make_random_documents

ESCAPE = ("--csv-escape", "\\")


def write_spark_cell(value):
    if not set(value) & set(',"\r\n'):
        return value
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'


def write_copy_cell(value):
    return value.translate({9: r"\t", 10: r"\n", 13: r"\r", 92: r"\\"}) or r"\N"


def write_mysql_cell(value):
    return "".join("\\" + char if char in "\t\n\\" else char for char in value.replace("\r", ""))


DIALECTS = [
    ("a.csv", ",", write_spark_cell, []),
    ("a.tsv", "\t", write_copy_cell, ["--no-quotes"]),
    ("a.tsv", "\t", write_mysql_cell, ["--no-quotes"]),
]


def write_table(documents, separator, write_cell):
    rows = (f"{n}{separator}{write_cell(text)}\n" for n, text in enumerate(documents))
    return f"id{separator}text\n" + "".join(rows)


@pytest.mark.parametrize(("name", "separator", "write_cell", "flags"), DIALECTS)
def test_random_cells_match_the_reference_counts(
    millrace, write, name, separator, write_cell, flags
):
    documents = make_random_documents()
    write(name, write_table(documents, separator, write_cell))
    args = "count", *TEXT, *ESCAPE, *flags, name
    assert millrace.rows(*args) == Counter(word for text in documents for word in text.split())
    assert millrace.counters(*args)["Documents read"] == len(documents)


@pytest.mark.parametrize(("name", "separator", "write_cell", "flags"), DIALECTS[:2])
def test_masks_keep_the_escapes(millrace, write, tmp_path, name, separator, write_cell, flags):
    rng = random.Random(1)
    parts = [" zorp ", "蓝莓", '"', ",", "\\", "\t", "\n", "n"]
    documents = ["".join(rng.choices(parts, k=rng.randrange(6))) for _ in range(2000)]
    content = write_table(documents, separator, write_cell)
    args = "--terms", write("terms.txt", "zorp\n蓝莓\n"), *TEXT, *ESCAPE, *flags
    millrace("screen", *args, write(name, content), "--mask", "out", status=1)
    expected = content.replace("zorp", "****").replace("蓝莓", "**")
    assert (tmp_path / "out" / name).read_text() == expected


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", 'id,text\n1,"say \\"zorp\\", blix"\n', ["say", '"zorp",', "blix"]),
        ("a.csv", 'text,id\nC:\\new\\,1\n"a""b",2\n', ["C:\\new\\", 'a"b']),
        ("a.tsv", "id\ttext\n1\ta\\nzorp\\tb\\\\n\n2\t\\N\n", ["a", "zorp", "b\\n"]),
        ("a.tsv", "text\na\\nzorp\n", ["a", "zorp"]),
    ],
)
def test_escapes(millrace, write, name, content, expected):
    assert millrace.rows("count", *TEXT, *ESCAPE, write(name, content)) == Counter(expected)


def test_an_escaped_quote_suggests_the_option(millrace, write):
    assert "--csv-escape" in millrace.error("count", *TEXT, write("a.csv", 'text,b\n"a \\"b",1'))


@pytest.mark.parametrize("args", [["\\\\", *TEXT], ["n", *TEXT], [",", *TEXT], ["\\"]])
def test_an_invalid_escape_is_rejected(millrace, write, args):
    assert "--csv-escape" in millrace.error(
        "count", write("a.csv", "text\n"), "--csv-escape", *args
    )


@pytest.mark.parametrize(
    "content",
    [
        "sep=~\nid~text\n1~zorp, blix\n",
        '\ufeff"SEP=~"\r\nTitle~\r\n~\r\nid~text\r\n1~zorp, blix\r\n',
        "sep=;;\nid;a,b,c,text;text\n1;x;zorp, blix\n",
        "sep=\\t\nid\ttext\n1\tzorp, blix\n",
        "sep=,\nid;text\n1;zorp, blix\n",
    ],
)
def test_the_first_line_may_declare_the_separator(millrace, write, content):
    assert millrace.rows("count", *TEXT, write("a.csv", content)) == {"zorp,": 1, "blix": 1}
