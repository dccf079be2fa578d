"""`--write-clean` and `--write-flagged`."""

import bz2
import gzip
import io
import json
import lzma
import os
import random
import threading
import zlib

import docx
import openpyxl
import pytest

from tests.cli.test_archives import make_zip
from tests.cli.test_records import TEXT

OUTPUTS = ("--write-clean", "clean", "--write-flagged", "flagged")


def read_tree(directory):
    files = (path for path in directory.rglob("*") if path.is_file())
    return {str(path.relative_to(directory)): path.read_bytes() for path in files}


@pytest.fixture
def screen(write):
    return "screen", "--terms", write("terms.txt", "zorp\n蓝莓\n"), "--by", "term"


@pytest.fixture
def divide(millrace, screen, tmp_path):
    """Returns the files of the clean and of the flagged directory."""

    def run(*args, status=1, **options):
        millrace(*screen, *OUTPUTS, *args, status=status, **options)
        return read_tree(tmp_path / "clean"), read_tree(tmp_path / "flagged")

    return run


def make_texts():
    """Several blocks of records, with long runs of each verdict."""
    rng = random.Random(1)
    hit_rates = [1] * 2000 + [0] * 2000 + [0.3] * 4000
    return [
        f'{n} "文", \\ {"x" * rng.randrange(400)}\n{"蓝莓" * (rng.random() < rate)}'
        for n, rate in enumerate(hit_rates)
    ]


def format_table(texts):
    rows = (f'{text.split()[0]},"{text.replace('"', '""')}"\r\n' for text in texts)
    return "Title\r\nid,text\r\n" + "".join(rows)


FORMATS = {
    "lines.jsonl": lambda texts: "".join(json.dumps({"text": text}) + "\n" for text in texts),
    "values.json": lambda texts: "".join(json.dumps({"text": t}, indent=1) + "\n" for t in texts),
    "array.json": lambda texts: json.dumps([{"text": t} for t in texts], separators=(",", ":")),
    "indented.json": lambda texts: json.dumps([{"text": text} for text in texts], indent=2),
    "export.json": lambda texts: json.dumps(
        {"a": [1, 2], "posts": [{"text": text} for text in texts], "z": [3]}, indent=1
    ),
    "table.csv": format_table,
}


def divide_texts(texts):
    return [t for t in texts if "蓝莓" not in t], [t for t in texts if "蓝莓" in t]


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("threads", ["1", "5"])
def test_records_are_divided_in_order(divide, write, name, threads):
    texts = make_texts()
    write(name, FORMATS[name](texts))
    field = "posts.*.text" if name == "export.json" else "text"
    expected = tuple({name: FORMATS[name](part).encode()} for part in divide_texts(texts))
    assert divide("--field", field, name, "-j", threads) == expected


@pytest.mark.parametrize(
    ("suffix", "codec"), [(".gz", gzip), (".bz2", bz2), (".xz", lzma), (".deflate", zlib)]
)
def test_copies_keep_the_compression(divide, write, suffix, codec):
    texts, name = make_texts()[1000:4200], "a.json" + suffix
    write(name, codec.compress(FORMATS["array.json"](texts).encode()))
    for files, part in zip(divide(name), divide_texts(texts), strict=True):
        assert codec.decompress(files[name]).decode() == FORMATS["array.json"](part)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_copies_keep_the_encoding(divide, write, encoding):
    texts = make_texts()
    write("a.csv", format_table(texts).encode(encoding))
    expected = tuple({"a.csv": format_table(part).encode(encoding)} for part in divide_texts(texts))
    assert divide(*TEXT, "a.csv", "--encoding", "gbk") == expected


def test_replaced_bytes_are_copied_unchanged(divide, write):
    rows = [b'1,"\xff""\xe8\x93"\n', b"\xfe,zorp \xff\n", b"3,\xe8"]
    write("a.csv", b"id,text\n" + b"".join(rows))
    assert divide(*TEXT, "a.csv", "--bad-bytes", "replace") == (
        {"a.csv": b"id,text\n" + rows[0] + rows[2]},
        {"a.csv": b"id,text\n" + rows[1]},
    )


def test_a_file_goes_only_where_it_has_a_document(divide, write):
    clean = {"a/clean.txt": b"a\n", "empty.txt": b"", "b.json": b'{"a":1}', "none.json": b"[]\n"}
    flagged = {
        "a/b/late.txt": b"a\n" * 400_000 + b"zorp",
        "c.txt.gz": gzip.compress(b"zorp"),
        "d.json": b'\n["zorp"]\n',
    }
    for name, content in (clean | flagged).items():
        write(f"site/{name}", content)
    assert divide("site", "--max-split", "64K") == (clean, flagged)


@pytest.mark.parametrize("flag", ["--write-clean", "--write-flagged"])
def test_one_directory_may_be_written_alone(millrace, screen, write, tmp_path, flag):
    write("in/a.jsonl", '"a"\n"zorp"\n')
    write("in/b.jsonl", '"zorp"\n')
    write("in/c.txt", "a")
    millrace(*screen, "in", flag, "out", status=1)
    assert read_tree(tmp_path / "out") == (
        {"a.jsonl": b'"a"\n', "c.txt": b"a"}
        if flag == "--write-clean"
        else {"a.jsonl": b'"zorp"\n', "b.jsonl": b'"zorp"\n'}
    )


@pytest.mark.parametrize("flags", [[], [*TEXT, "--input-format", "jsonl"]])
def test_records_from_standard_input(divide, flags):
    texts, name = make_texts(), "stdin.jsonl" if flags else "stdin"
    expected = tuple({name: FORMATS["lines.jsonl"](part).encode()} for part in divide_texts(texts))
    assert divide(*flags, "-", stdin=FORMATS["lines.jsonl"](texts)) == expected


def test_text_from_pipes_is_copied_whole(divide, tmp_path):
    text = b"a b\n" * 300_000
    compressed = gzip.compress(text + b"zorp")
    os.mkfifo(tmp_path / "a.txt.gz")
    writer = threading.Thread(target=(tmp_path / "a.txt.gz").write_bytes, args=[compressed])
    writer.start()
    assert divide("-", "a.txt.gz", stdin=text) == ({"stdin": text}, {"a.txt.gz": compressed})
    writer.join()


def test_a_failed_job_writes_neither_directory(millrace, screen, write, tmp_path):
    lines = FORMATS["lines.jsonl"](make_texts())
    write("a.jsonl", lines + '{"text": 1 2}\n' + lines)
    assert "a.jsonl:8001" in millrace.error(*screen, *TEXT, *OUTPUTS, "a.jsonl", "-j", "5")
    assert {path.name for path in tmp_path.iterdir()} == {"a.jsonl", "terms.txt"}


def test_a_database_is_refused(millrace, screen):
    message = millrace.error(*screen, *OUTPUTS, "--db", "sqlite:a.db", "--query", "SELECT 1")
    assert "--write-clean copies files" in message


def test_copies_are_no_more_readable_than_the_input(divide, write, tmp_path):
    write("in/private/a.jsonl", '"a"\n"zorp"\n').chmod(0o644)
    write("in/b.jsonl", '"a"\n"zorp"\n').chmod(0o640)
    (tmp_path / "in/private").chmod(0o700)
    (tmp_path / "in").chmod(0o750)
    divide("in", "--mask", "masked", umask=0o022)
    expected = {"": 0o750, "private": 0o700, "private/a.jsonl": 0o600, "b.jsonl": 0o640}
    for directory in "clean", "flagged", "masked":
        modes = {name: (tmp_path / directory / name).stat().st_mode & 0o777 for name in expected}
        assert modes == expected


def format_feed(texts, encoding="utf-8"):
    items = "".join(f"<item><title>{text}</title></item>" for text in texts)
    declaration = f'<?xml version="1.0" encoding="{encoding}"?>\r\n'
    return f"{declaration}<rss><channel><title>站</title>{items}</channel></rss>".encode(encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
def test_feed_items_are_divided(divide, write, encoding):
    texts = make_texts()[1500:4500]
    feed = format_feed(texts, encoding)
    write("a.xml.gz", gzip.compress(feed, 1))
    copies = divide("--input-format", "xml", "a.xml.gz", "-", stdin=feed)
    for files, part in zip(copies, divide_texts(texts), strict=True):
        expected = format_feed(part, encoding)
        assert gzip.decompress(files["a.xml.gz"]) == files["stdin.xml"] == expected


def test_a_feed_with_replaced_bytes_is_not_divided(millrace, screen, write):
    write("a.xml", format_feed(["a@", "zorp", "b"]).replace(b"@", b"\xff"))
    message = millrace(*screen, *OUTPUTS, "a.xml", "--bad-bytes", "replace", status=2).stderr
    assert "cannot divide its items" in message


def test_items_from_one_entity_flag_the_whole_feed(divide, write):
    feed = b'<!DOCTYPE rss [<!ENTITY e "<item>zorp</item><item>a</item>">]><rss>&e;</rss>'
    write("a.xml", feed)
    assert divide("a.xml") == ({}, {"a.xml": feed})


def make_whole_files(text):
    """Returns a file with `text` in each format that is copied whole."""
    document, workbook = docx.Document(), openpyxl.Workbook()
    document.add_paragraph(text)
    for row in ["a"], [text]:
        workbook.active.append(row)
    buffers = io.BytesIO(), io.BytesIO()
    document.save(buffers[0])
    workbook.save(buffers[1])
    return {
        "a.html": f"<meta charset=gbk><p>{text[0]}<b>{text[1:]}</b>".encode("gbk"),
        "a.md": f"**{text}**".encode(),
        "a.xml": f"<a>{text}</a>".encode(),
        "a.docx": buffers[0].getvalue(),
        "a.xlsx": buffers[1].getvalue(),
        "a.zip": make_zip({"a.jsonl": f'"a"\n"{text}"\n', "b.xml": format_feed(["a", text])}),
        "a.bin": gzip.compress(text.encode()),
    }


def test_other_formats_are_copied_whole(divide, write):
    clean, flagged = (
        {f"{prefix}/{name}": content for name, content in make_whole_files(text).items()}
        for prefix, text in [("x", "苹果"), ("y", "蓝莓")]
    )
    for name, content in (clean | flagged).items():
        write(f"in/{name}", content)
    assert divide("in", "--pre", "gzip -dc", "--pre-glob", "*.bin") == (clean, flagged)


@pytest.mark.parametrize("flag", ["--write-clean", "--write-flagged"])
def test_a_directory_inside_an_input_is_refused(millrace, screen, write, flag):
    write("in/a.txt", "zorp")
    assert "inside input directory" in millrace.error(*screen, "in", flag, "in/out")
