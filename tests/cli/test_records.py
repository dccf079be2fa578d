"""Documents from the fields of JSON Lines, CSV and TSV."""

import csv
import io
import json
import random
import sqlite3
from collections import Counter

import pytest

TEXT = ("--field", "text")
CLEAN = 'id,text\n1,"zorp, ""blix""\nzorp,"\n2,quen\n'
COUNTS = {"zorp,": 2, '"blix"': 1, "quen": 1}


def make_random_documents():
    rng = random.Random(1)
    parts = ["zorp", "蓝莓", "𠮷", '"', ",", ";", "\\", " ", " ", "\t", "\n", "\r\n"]
    sizes = [rng.randrange(80) for _ in range(6000)] + [200_000, 0, 3]
    return ["".join(rng.choices(parts, k=size)) for size in sizes]


def serialize_documents(documents, suffix):
    if suffix == ".jsonl":
        return "".join(
            json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(documents)
        )
    out = io.StringIO()
    csv.writer(out, "excel" if suffix == ".csv" else "excel-tab").writerows(
        [("id", "text"), *enumerate(documents)]
    )
    return out.getvalue()


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".tsv"])
def test_random_records_match_the_reference_counts(millrace, write, suffix):
    documents = make_random_documents()
    name = write("a" + suffix, serialize_documents(documents, suffix))
    expected = Counter(word for text in documents for word in text.split())
    for threads in "14":
        assert millrace.rows("count", *TEXT, name, "-j", threads, "--max-split", "1K") == expected
    assert millrace.counters("count", *TEXT, name)["Map input records"] == len(documents)


@pytest.mark.parametrize(
    ("suffix", "bad"), [(".jsonl", '{"text":"cut'), (".csv", '1,"cut'), (".csv", "1")]
)
def test_a_truncated_last_record_is_reported_with_its_line(millrace, write, suffix, bad):
    good = serialize_documents(make_random_documents(), suffix)
    message = millrace.error("count", *TEXT, write("a" + suffix, good + bad))
    assert f"a{suffix}:{good.count(chr(10)) + 1}: " in message


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").rstrip(),
        CLEAN.encode("utf-16"),
        'id;text\n1;"zorp, ""blix""\nzorp,"\n;\n2;quen\n',
        'sep=|\n"id"|"text"\n1|zorp, "blix" zorp,\n2|quen\n',
        'sep=,\ntext\nzorp, "blix" zorp,\nquen\n',
        "Articles\n\n" + CLEAN + "\n,\n  \n",
        '"Best" articles\nExported,2024,by hand\n,,\n' + CLEAN,
        "Text\n" + CLEAN,
        "Articles\nText\n" + CLEAN,
        CLEAN.replace("id,text", "ID , Text "),
        'id,text,,\n1,"zorp, ""blix"" zorp,",,\n2,quen\n',
        'text\nzorp, "blix" zorp,\n""\nquen\n',
    ],
)
def test_table_dialects_and_titles(millrace, write, content):
    assert millrace.rows("count", *TEXT, write("a.csv", content)) == COUNTS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "Title\nid;body\n1;a\n",
            'a.csv:2: no column is named "text" (--field); the columns are "id", "body"',
        ),
        ("id,type,body\n1,text,a\n2,text,b\n", 'the columns are "id", "type", "body"'),
        ("text,text\na,b\n", "columns 1 and 2 are both named"),
        ("id,text\n1,a,b\n", 'a.csv:2: the row has 3 cells, but the header has 2: "id", "text"'),
        ('id,text\n1,"a" b\n', "a.csv:2: text follows the closing quote"),
        ("编号,text\n1,a\n".encode("gbk"), "--encoding"),
    ],
)
def test_malformed_tables_are_rejected(millrace, write, content, message):
    assert message in millrace.error("count", *TEXT, write("a.csv", content))


@pytest.mark.parametrize(
    ("content", "counts"),
    [
        ("Text,,\nid,text,x\n1,a,b\n", {"a": 1}),
        ("Text;\n;\n;text\n0;a\n", {"a": 1}),
        ("text,\ntext,\na,\n", {"text": 1, "a": 1}),
        ("text,\ntext|a,\n", {"text|a": 1}),
        (",text\n0,text\n1,a\n", {"text": 1, "a": 1}),
    ],
)
def test_a_padded_title_may_be_the_name_of_the_column(millrace, write, content, counts):
    assert millrace.rows("count", *TEXT, write("a.csv", content)) == counts


def test_values_of_one_column_are_not_detected_as_a_title(millrace, write):
    prose = write("a.csv", "text\nhello, text\nfoo, bar\n")
    assert "either line 1 or line 2 could be the header" in millrace.error("count", *TEXT, prose)
    for above in range(4):
        for row_end in "\n", ",\n":
            kinds = write("b.csv", row_end.join(["kind", *["image"] * above, "text", "sound", ""]))
            for options in [], ["--id-field", "text"]:
                assert 'no column is named "text"' in millrace.error(
                    "count", *TEXT, *options, kinds
                )
    assert millrace.rows("count", *TEXT, write("c.csv", "Title\n\ntext\nzorp\n")) == {"zorp": 1}


@pytest.mark.parametrize("scheme", ["postgresql", "jdbc:mysql", "MariaDB", "mysql+pymysql"])
def test_a_database_url_is_not_treated_as_a_path(millrace, scheme):
    message = millrace.error("count", f"{scheme}://user:secret@localhost/db")
    assert "--db" in message
    assert "secret" not in message


def test_quotes_can_be_plain_text(millrace, write):
    name = write("a.tsv", 'id\ttext\n1\t"zorp" blix\n2\t"quen\n')
    assert "--no-quotes" in millrace.error("count", *TEXT, name)
    assert millrace.rows("count", *TEXT, name, "--no-quotes") == {
        '"zorp"': 1,
        "blix": 1,
        '"quen': 1,
    }


@pytest.mark.parametrize(
    ("field", "record", "word"),
    [
        ("a.b", '{"b":"no","a":{"b":"\\u84dd\\ud842\\udfb7"}}', "蓝𠮷"),
        ("a.b", '{"a.b":"zorp"}', "zorp"),
        ("a.1.b", '{"a":[{"b":"no"},{"b":"zorp"}]}', "zorp"),
        ("a", '\ufeff\r\n {"\\u0061":-12} \r\n\r\n', "-12"),
        ("a", '{"a":true}', "true"),
        ("a", '{"score":NaN,"a":123456789012345678901234567890}', "123456789012345678901234567890"),
    ],
)
def test_json_fields(millrace, field, record, word):
    assert millrace.rows("count", "--input-format", "jsonl", "--field", field, stdin=record) == {
        word: 1
    }


def test_json_lines_joined_with_their_byte_order_marks(millrace, write):
    write("a.jsonl", '\ufeff{"text": 1.10}\n\ufeff\n\ufeff{"text": 1.10}\n\ufeff')
    assert millrace.rows("count", "a.jsonl", "--field", "text") == {"1.10": 2}


def test_numbers_keep_their_source_text_at_any_position(millrace, write):
    rng = random.Random(1)
    numbers = [
        "1.10",
        "-0",
        "1E3",
        "1e+400",
        "0.1000000000000000055",
        "7",
        "9" * 20,
        "2.0",
        "false",
    ]
    others = [*numbers, "NaN", "null", "[]", "{}", '"a\\\\"', '"\\", 1"', '[1, {"b" : [2.50]}]']
    chosen = rng.choices(numbers, k=500)
    lines = (
        '{{"x":{}, "a": [{},\t{{"y":{},"n":{} }}],"z":{}}}\n'.format(
            *rng.choices(others, k=3), number, rng.choice(others)
        )
        for number in chosen
    )
    name = write("a.jsonl", "".join(lines))
    assert millrace.rows("count", "--field", "a.1.n", name) == Counter(chosen)


def test_escapes_decode_as_in_python_however_they_are_mixed(millrace, write):
    rng = random.Random(1)
    parts = [
        r"\u84dd",
        r"\u84DD",
        r"\u0800",
        r"\u07ff",
        r"\uffff",
        r"\ud7ff",
        r"\ue000",
        r"\u0041",
        r"\ud842\udfb7",
    ]
    parts += ["\\\\", '\\"', "u84dd", "u", "蓝", "x" * 57]
    texts = ["".join(rng.choices(parts, k=rng.randrange(1, 30))) for _ in range(2000)]
    name = write("a.jsonl", "".join(f'{{"\\u6587":"{text}"}}\n' for text in texts))
    expected = Counter(json.loads(f'"{text}"') for text in texts)
    assert millrace.rows("count", "--field", "文", name) == expected
    for bad in r'"\u84d"', r'"\u84dg"', r'"\ug4dd"', r"\u84dd", r'"\u84dd\u84':
        assert "not valid JSON" in millrace.error("count", *TEXT, write(name, f'{{"text":{bad}}}'))


def test_null_empty_and_absent_values_are_empty_documents(millrace, write):
    name = write("a.ndjson", '{"text":null}\n{"text":""}\n{}\n{"text":"zorp"}\n')
    assert millrace.counters("count", *TEXT, name)["Map input records"] == 4
    assert '1 record has no field "text"' in millrace("count", *TEXT, name).stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            '{"id":1}\n{"a":{"Text":"x"}}\n',
            'no record has the field "text" (--field); the fields seen are "id", "a.Text"',
        ),
        ('{"id":1,"text":"a"}\n{"text":"a",}\n', "a.jsonl:2: the record is not valid JSON"),
        ('{"id":1,"text":"a"}\n{"text":"a",}\n', 'the fields seen are "id", "text"'),
        ('{"text":"a"}{"text":"b"}\n', "a.jsonl:1: the record is not valid JSON"),
        ('{"text":"a"}\n[{"text":"a"}]\n', 'start each name with "*."'),
        ('# posts\n{"text":"a"}\n', "a.jsonl:1: the record is not valid JSON"),
        ('{"text":{"en":"a"}}\n', 'is an object, not text; it holds "text.en"'),
        ('{"text":"a","text":"b"}\n', 'has "text" twice'),
        ('{"text":"\\ud842"}\n', "--bad-bytes replace"),
        (b'{"text":"a"}\n{"text":"\xff"}\n', "a.jsonl: line 2, byte offset 22"),
    ],
)
def test_malformed_json_is_rejected(millrace, write, content, message):
    assert message in millrace.error("count", *TEXT, write("a.jsonl", content))


def test_bad_bytes_and_escapes_can_be_replaced(millrace, write):
    name = write("a.jsonl", b'{"text":"a\\ud842 \\\\ud842"}\n{"text":"a\xff"}\n')
    result = millrace("count", *TEXT, name, "--bad-bytes", "replace")
    assert result.stdout.decode() == "\\ud842\t1\na\ufffd\t2\n"
    assert "replaced 2 " in result.stderr


def test_a_missing_id_field_is_an_error(millrace, write):
    for name in write("a.jsonl", '{"text":"a"}'), write("a.csv", CLEAN):
        assert '"key" (--id-field)' in millrace.error("count", *TEXT, "--id-field", "key", name)


def test_files_without_records_are_empty(millrace, write):
    names = (
        write("a.csv", ""),
        write("b.csv", "\n,\n"),
        write("c.csv", "id,text"),
        write("d.jsonl", "\n"),
    )
    assert millrace.rows("count", *TEXT, *names) == {}


def test_a_record_over_the_size_limit_is_rejected(millrace, write):
    small = (*TEXT, "--memory", "64M")
    assert "a.csv:2: " in millrace.error(
        "count", *small, write("a.csv", 'id,text\n1,"' + "a\n" * 4_000_000)
    )
    dense = '{"text":"a","numbers":[' + "1," * 800_000 + "1]}"
    assert "--memory" in millrace.error("count", *small, write("a.jsonl", dense))
    assert millrace.rows("count", *TEXT, "a.jsonl") == {"a": 1}


def test_conflicting_options_are_rejected(millrace, write):
    assert "--input-format" in millrace.error("count", *TEXT, write("a.txt", CLEAN))
    assert millrace.rows("count", *TEXT, "a.txt", "--input-format", "csv") == COUNTS
    assert "--field" in millrace.error("count", "a.txt", "--input-format", "csv")
    assert "--field" in millrace.error("count", "a.txt", "--id-field", "id")
    assert "--field" in millrace.error("count", *TEXT, "a.txt", "--input-format", "text")
    assert millrace.rows("count", write("a.csv", "id,text\n")) == {"id,text": 1}


@pytest.mark.parametrize(
    ("name", "field", "line"), [("posts.jsonl", "post.text", 2), ("posts.csv", "text", 6)]
)
def test_records_are_named_by_id_or_by_line(millrace, write, root, name, field, line):
    write(name, (root / "examples/data" / name).read_bytes())
    screen = (
        "screen",
        "--terms",
        write("terms.txt", "蓝莓"),
        "--by",
        "document",
        "--field",
        field,
        name,
    )
    assert millrace.rows(*screen, status=1) == {f"{name}:{line}": 1}
    assert millrace.rows(*screen, "--id-field", "id", status=1) == {"p2": 1}


def test_a_plain_file_a_record_and_a_row_are_one_document_each(millrace, write):
    names = write("a.txt", "a\nb\nc\nd\n" * 1000), write("empty.txt", "")
    rows = "--db", f"sqlite:{write('empty.db', '')}", "--query", "SELECT 'x' UNION SELECT 'y'"
    assert millrace.counters("count", *names, *rows, "--max-split", "1K")["Documents read"] == 4
    assert millrace.counters("count", *TEXT, write("a.csv", CLEAN))["Documents read"] == 2


def write_two_values(write, suffix, title, text):
    """Writes one record with three fields. Returns the arguments that read two of them."""
    record = {"title": title, "other": "unread", "text": text}
    fields = ["--field", "text", "--field", "title", "--field", "text"]
    path = write("a" + suffix, json.dumps(record) if suffix == ".jsonl" else "")
    if suffix == ".csv":
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([record, record.values()])
    if suffix != ".db":
        return [*fields, path]
    database = sqlite3.connect(path)
    with database:
        database.execute("CREATE TABLE posts (title, other, text)")
        database.execute("INSERT INTO posts VALUES (?, ?, ?)", list(record.values()))
    database.close()
    return [*fields, "--db", f"sqlite:{path}", "--query", "SELECT * FROM posts"]


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".db"])
@pytest.mark.parametrize(
    "rule",
    [[], ["--words", "letters"], ["--words", "unicode", "--ignore-case"], ["--delimiter", " "]],
)
def test_no_word_or_ngram_spans_two_fields(millrace, write, suffix, rule):
    args = "count", *rule, *write_two_values(write, suffix, "zorp blix", "quen zorp")
    assert millrace.rows(*args) == {"zorp": 2, "blix": 1, "quen": 1}
    assert millrace.rows(*args, "--ngram", "2") == {"zorp blix": 1, "quen zorp": 1}
    assert millrace.rows(*args, "--documents") == {"zorp\t2": 1, "blix\t1": 1, "quen\t1": 1}
    assert millrace.counters(*args)["Documents read"] == 1


def test_no_chinese_word_spans_two_fields(millrace, write):
    args = write_two_values(write, ".jsonl", "研", "究")
    assert millrace.rows("count", "--words", "unicode", *args) == {"研": 1, "究": 1}


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".db"])
@pytest.mark.parametrize("matching", [[], ["--loose"]])
@pytest.mark.parametrize(("end", "start"), [("蓝", "莓"), ("蓝\r", "莓"), ("zorp", "blix")])
def test_no_phrase_spans_two_fields(millrace, write, suffix, matching, end, start):
    terms = write("terms.txt", "蓝莓\nzorp blix\nzorpblix\nquen\nunread\n")
    inputs = write_two_values(write, suffix, f"quen {end}", f"{start}\n quen")
    args = "screen", "--terms", terms, *matching, *inputs
    rows = [row.split("\t")[1:4] for row in millrace.text(*args, status=1).splitlines()]
    assert rows == [["1", "1", "quen"], ["4", "2", "quen"]]
    assert list(millrace.rows(*args, "--by", "document", status=1).values()) == [2]


def test_one_misspelled_field_among_several_is_an_error(millrace, write):
    screen = "screen", "--terms", write("terms.txt", "zorp"), "--field", "titel", *TEXT
    for suffix in ".jsonl", ".csv":
        path = write_two_values(write, suffix, "zorp", "blix")[-1]
        assert '"titel" (--field)' in millrace.error(*screen, path)


def make_random_json(rng, strings, depth=0):
    """Returns a JSON value, and appends its string values to `strings`."""
    kind = rng.randrange(0 if depth else 3, 5 if depth < 3 else 3)
    if kind == 0:
        return rng.choice([None, True, 1.5, 10**30, float("nan")])
    if kind < 3:
        parts = ["zorp", "蓝莓", "𠮷", '"', "\\", "]", "{", " ", "\n"]
        strings.append("".join(rng.choices(parts, k=rng.randrange(12))))
        return strings[-1]
    values = [make_random_json(rng, strings, depth + 1) for _ in range(rng.randrange(1, 4))]
    return values if kind == 3 else {f"key{index}": value for index, value in enumerate(values)}


@pytest.mark.parametrize(("name", "indent"), [("a.jsonl", None), ("a.NDJSON", None), ("a.json", 2)])
def test_json_without_fields_is_read_as_its_strings(millrace, write, name, indent):
    rng = random.Random(1)
    strings = []
    values = [make_random_json(rng, strings) for _ in range(4000)]
    records = [json.dumps(value, indent=indent) for value in values]
    write(name, "\r\n".join(records))
    expected = Counter(word for text in strings for word in text.split())
    assert millrace.rows("count", name) == expected
    assert millrace.counters("count", name)["Documents read"] == sum(
        len(value) if indent and isinstance(value, list) else 1 for value in values
    )


def test_an_indented_record_has_fields_and_a_line(millrace, write):
    write("a.json", "\n".join(json.dumps({"text": text}, indent=1) for text in ["a", "zorp"]))
    args = "screen", "--terms", write("terms.txt", "zorp"), "--by", "document", "a.json"
    assert millrace.rows(*args, *TEXT, status=1) == {"a.json:4": 1}


@pytest.mark.parametrize("content", ['{\n"a": "b"\n', r"{'a': '\n'}", "a b"])
def test_invalid_json_never_screens_clean(millrace, write, content):
    args = "screen", "--terms", write("terms.txt", "zorp"), write("a.json", content)
    assert "a.json:1: the record is not valid JSON" in millrace.error(*args)


def test_wordcount_and_the_text_format_read_json_raw(millrace, write, tmp_path):
    write("a.jsonl", r'["\u0041"]')
    assert millrace.rows("count", "a.jsonl", "--input-format", "text") == {r'["\u0041"]': 1}
    millrace("wordcount", "a.jsonl", "out")
    assert (tmp_path / "out/part-r-00000").read_text() == '["\\u0041"]\t1\n'


@pytest.mark.parametrize(
    ("content", "fields", "expected"),
    [
        (r'{"text": "\u5feb\u84dd\u8393\nzorp"}', [], {"蓝莓": 1, "zorp": 1}),
        ('{"zorp": [12345]}', [], {"zorp": 1, "12345": 1}),
        ('{"text":"a","b":"zorp"}\n{"Text":"zorp"}\n{"body":["zorp"]}', TEXT, {"zorp": 2}),
        ('{"body":"zorp"}', TEXT, {"zorp": 1}),
        ('{"text":["zorp",{"a":"zorp"}]}', [*TEXT, "--field", "text.0"], {"zorp": 2}),
    ],
)
def test_screen_leaves_no_json_value_unread(millrace, write, content, fields, expected):
    screen = "screen", "--terms", write("terms.txt", "zorp\n蓝莓\n12345\n"), "--by", "term"
    assert millrace.rows(*screen, *fields, write("a.jsonl", content), status=1) == expected


def test_json_columns_are_decoded(millrace, tmp_path):
    database = sqlite3.connect(tmp_path / "a.db")
    with database:
        database.execute("CREATE TABLE posts (body JSON)")
        rows = [(json.dumps({"a": ["蓝莓", "b\nzorp"]}),), (None,), ("not JSON",)]
        database.executemany("INSERT INTO posts VALUES (?)", rows)
    database.close()
    args = "count", "--db", "sqlite:a.db", "--query"
    assert millrace.rows(*args, "SELECT * FROM posts LIMIT 2") == {"蓝莓": 1, "b": 1, "zorp": 1}
    assert millrace.rows(*args, "SELECT * FROM posts LIMIT 1 OFFSET 2") == {"not": 1, "JSON": 1}


def test_a_header_may_be_longer_than_a_block(millrace, write):
    def write_table(title, column_count):
        header = "".join(f"column{index}," for index in range(column_count - 1))
        return write("a.csv", f"{title}\n{header}text\n{',' * (column_count - 1)}zorp\n")

    for title in "Title", "Text":
        assert millrace.rows("count", *TEXT, write_table(title, 65_536)) == {"zorp": 1}
    assert "more than 65536 cells" in millrace.error("count", *TEXT, write_table("Title", 65_537))


def test_a_kept_field_requires_records(millrace, write):
    write("a.csv", "id,text\n1,zorp\n")
    write("a.jsonl", '{"id": 7, "text": "zorp"}\n')
    write("a.txt", "zorp")
    command = "screen", "--term", "zorp", "--by", "document", "--keep-field", "id"
    assert "a.csv: to read it as records" in millrace.error(*command, "a.jsonl", "a.csv")
    assert "no input is read as records" in millrace.error(*command, "a.txt")
    assert millrace.text(*command, "a.jsonl", "a.txt", status=1) == "a.jsonl:1\t1\t7\na.txt\t1\t\n"
