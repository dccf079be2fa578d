"""Records from the elements of JSON arrays, and `*` in field paths."""

import json
import random
from collections import Counter

import pytest

from tests.cli.test_records import TEXT, make_random_documents


@pytest.fixture
def screen(millrace, write):
    terms = write("terms.txt", "zorp\n蓝莓\n")
    return lambda by, *args: millrace.rows("screen", "--terms", terms, "--by", by, *args, status=1)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("path", ["", "*.", "posts.*.", "db.1.文章.*."])
def test_random_elements_match_the_reference_counts(millrace, write, indent, path):
    documents = make_random_documents()
    value = [{"tags": [[n], {}], "text": text} for n, text in enumerate(documents)]
    for step in reversed(path.split(".")[:-2]):
        sibling = {"posts": [{"text": "unread ] }"}]}
        value = [sibling, value] if step == "1" else {"a": sibling, step: value, "z": sibling}
    args = "count", "--field", path + "text", write("a.json", json.dumps(value, indent=indent))
    expected = Counter(word for text in documents for word in text.split())
    assert millrace.rows(*args, "-j", "4") == expected
    assert millrace.counters(*args)["Documents read"] == len(documents)


@pytest.mark.parametrize(
    ("content", "numbers"),
    [
        ('[{"text":"zorp"},{"text":"a"},{"text":"zorp"}]', [1, 3]),
        ('[\n  {\n    "text": "蓝莓"\n  },\n  {\n    "text": "zorp"\n  }\n]\n', [2, 5]),
        ('\ufeff[\r\n{"text":"zorp"},\r\n\r\n{"text":"zorp"},{"text":"zorp"}\r\n]', [2, 4, 5]),
        ('[{"text":"zorp"},{"text":"zorp"}]\n[{"text":"zorp"}][][{"text":"zorp"}]\n', [1, 2, 3, 4]),
        ('[,{"text":"zorp"},,{"text":"zorp"},]', [1, 2]),
    ],
)
def test_an_element_is_numbered_by_its_line_or_after_its_predecessor(
    screen, write, content, numbers
):
    write("a.json", content)
    assert screen("document", *TEXT, "a.json") == {f"a.json:{number}": 1 for number in numbers}


def test_numbers_stay_unique_across_blocks(screen, write):
    write("a.json", json.dumps([{"text": "zorp", "padding": "x" * 500}] * 5000))
    assert screen("document", "a.json") == {f"a.json:{n}": 1 for n in range(1, 5001)}


def test_an_array_may_be_larger_than_the_memory_budget(millrace, write):
    element = json.dumps({"text": "zorp", "padding": "x" * 10_000})
    write("a.json", '{"posts":[' + ",".join([element] * 4000) + "]}")
    args = "count", "--memory", "32M", "a.json"
    assert millrace.rows(*args, "--field", "posts.*.text") == {"zorp": 4000}
    assert "*" in millrace.error(*args)


@pytest.mark.parametrize(
    ("name", "copies", "id_field", "expected"),
    [
        ("a.jsonl", 1, [], {"a.jsonl:1": 2}),
        ("a.json", 2, [], {"a.json:1": 2, "a.json:2": 2}),
        ("a.json", 1, [], {"a.json:1": 1, "a.json:2": 1}),
        ("a.json", 1, ["--id-field", "id"], {"7": 2}),
        ("a.json", 1, ["--id-field", "messages.*.role"], {"zorp": 1, "user": 1}),
    ],
)
def test_a_wildcard_divides_only_an_export(screen, write, name, copies, id_field, expected):
    messages = [{"role": "zorp", "content": "zorp"}, {"role": "user", "content": "蓝莓"}]
    write(name, (json.dumps({"id": 7, "messages": messages}) + "\n") * copies)
    assert screen("document", "--field", "messages.*.content", *id_field, name) == expected


@pytest.mark.parametrize(
    ("field", "record"),
    [
        ("a.*.b", '{"a":{"x":{"b":"zorp"},"y":{"c":"no"},"z":{"b":1.50}}}'),
        ("a.*.*", '{"a":[["zorp"],[],{"b":1.50,"c":null}]}'),
        ("*.b", '[{"b":"zorp"},{"b":1.50}]'),
        ("*", '{"a":"zorp","b":1.50}'),
    ],
)
@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_a_wildcard_matches_every_element_or_member(millrace, write, name, field, record):
    assert millrace.rows("count", "--field", field, write(name, record)) == {"zorp": 1, "1.50": 1}


def test_comments_among_elements_are_read(screen, write):
    write(
        "a.json", '// zorp\n[ // zorp ]\n"a", /* "zorp, */ {"b": "\\u84dd莓"}, // zorp\n] // zorp'
    )
    assert screen("term", "a.json") == {"zorp": 5, "蓝莓": 1}


@pytest.mark.parametrize(
    ("field", "content", "message"),
    [
        ("text", '\n[{"text":"a"},{"text":"b"}', "a.json:2: the JSON value that starts here"),
        ("text", '[{"text":"a"},', "may be truncated"),
        ("text", '[{"text":"a"}\n}', "a.json:2: a brace closes"),
        ("text", '[{"text":"a"},{"text":"a"} {"text":"b"}]', "a.json: record 2: "),
        ("text", '[{"text":"a"},\n"b"]', "a.json:2: the record is not a JSON object"),
        ("a.*.text", '{"a":[{"text":"a"}],"b":[1]', "may be truncated"),
        ("a.*.text", '{"a":[{"text":"a"}],"b":tru}', "not valid JSON"),
        ("a.*.text", '{"a":[{"text":"a"}],"a":[{"text":"b"}]}', 'has "a" twice'),
        ("a.*.txt", '{"a":[{"text":"a"}]}', 'the fields seen are "a.*.text"'),
        ("text", '{"a":[{"text":"a"}]}', 'the fields seen are "a.*.text"'),
    ],
)
def test_malformed_arrays_are_rejected(millrace, write, field, content, message):
    assert message in millrace.error("count", "--field", field, write("a.json", content))


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("fields", [[], ["--field", "posts.*.parts.*"]])
def test_masks_change_only_the_hits(millrace, write, tmp_path, indent, fields):
    rng = random.Random(1)
    words = ["zorp", "蓝莓", '"', "\\", "]", "x" * 200]
    posts = [{"parts": [" ".join(rng.choices(words, k=4)) for _ in "ab"]} for _ in range(4000)]
    content = json.dumps({"posts": posts} if fields else posts, indent=indent)
    terms = write("terms.txt", "zorp\n蓝莓\n")
    args = "--terms", terms, "--by", "term", *fields, write("a.json", content)
    millrace("screen", *args, "--mask", "out", status=1)
    expected = content.replace("zorp", "****").replace(r"\u84dd\u8393", "**")
    assert (tmp_path / "out/a.json").read_text() == expected
