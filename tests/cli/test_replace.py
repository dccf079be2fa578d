"""`screen --mask --replace`: copies with the lists' replacements, escaped for their format."""

import csv
import io
import json

import pytest

REPLACEMENT = 'a, "b" <i>&\\*'


@pytest.fixture
def replace(millrace, write, tmp_path):
    """Returns the copy of a file with this name and content."""
    terms = io.StringIO()
    rows = [
        ("zorp", REPLACEMENT),
        ("蓝莓", "草莓"),
        ("蓝莓酱", "果酱"),
        ("莓酱汁", ""),
        ("blix", ""),
    ]
    csv.writer(terms).writerows([("term", "replacement"), *rows])
    write("terms.csv", terms.getvalue())

    def run(name, content, *options):
        write(name, content)
        arguments = "--terms", "terms.csv", "--mask", "out", "--replace", *options, name
        millrace("screen", *arguments, status=1)
        return (tmp_path / "out" / name).read_text()

    return run


def test_the_longest_hit_is_replaced_and_the_rest_is_starred(replace):
    assert replace("a.txt", "蓝莓，蓝莓酱汁 blix ZORP") == f"草莓，果酱* **** {REPLACEMENT}"


def test_a_hit_may_span_two_blocks(replace):
    assert replace("a.txt", "蓝莓酱" * 100_000) == "果酱" * 100_000


def test_json_stays_valid(replace):
    copy = replace("a.jsonl", json.dumps({"text": "蓝莓 zorp"}))
    assert json.loads(copy) == {"text": f"草莓 {REPLACEMENT}"}


def test_a_csv_cell_gains_quotes_if_it_needs_them(replace):
    copy = replace("a.csv", 'id,text\n1,zorp\n2,"x ""zorp"""\n3,蓝莓\n', "--field", "text")
    texts = [row["text"] for row in csv.DictReader(io.StringIO(copy))]
    assert texts == [REPLACEMENT, f'x "{REPLACEMENT}"', "草莓"]
    assert copy.endswith("3,草莓\n")


def test_replace_requires_mask(millrace):
    assert "only with --mask" in millrace.error("screen", "--term", "a", "--replace")
