"""`millrace screen --mask`: copies with stars, and nothing else changed."""

import bz2
import csv
import gzip
import io
import json
import lzma
import os
import random
import re
import resource
import stat
import struct
import zlib

import pytest


@pytest.fixture
def mask(millrace, write, tmp_path):
    """Masks into a new directory, and returns the bytes of its files by name."""
    write("terms.txt", 'zorp\nzorp blix\n蓝莓\n莓酱\n"q"\n🍇\n')

    def run(*args, status=1, directory="masked"):
        millrace("screen", "--terms", "terms.txt", "--mask", directory, *args, status=status)
        return read_tree(tmp_path / directory)

    return run


def read_tree(directory):
    files = (path for path in directory.rglob("*") if path.is_file())
    return {str(path.relative_to(directory)): path.read_bytes() for path in files}


def test_stars_cover_the_union_of_the_hits_and_keep_lines(mask, write, tmp_path):
    write("allow.txt", "野蓝莓")
    write("in/a.txt", "\ufeffＺo\u00adrp\r\n blix, zorpy 蓝莓酱 野蓝莓")
    write("in/deep/clean.txt", "nothing\r")
    write("in/deep/empty.txt", "")
    before = read_tree(tmp_path / "in")
    assert mask("--allow", "allow.txt", "in") == {
        "a.txt": "\ufeff*****\r\n*****, zorpy *** 野蓝莓".encode(),
        "deep/clean.txt": b"nothing\r",
        "deep/empty.txt": b"",
    }
    assert read_tree(tmp_path / "in") == before


def test_loose_hits_are_masked_whole(mask, write):
    write("a.txt", "z.o.r.p, 藍 莓.")
    assert mask("--loose", "a.txt") == {"a.txt": b"*******, ***."}


@pytest.mark.parametrize("line_end", ["\n", " "])
def test_hits_across_blocks(mask, write, line_end):
    fragments = ["蓝", "莓", "酱", f"zorp{line_end}blix,", f"蓝{line_end}莓"]
    text = "".join(random.Random(1).choices(fragments, k=200_000))
    write("a.txt", text)
    expected = list(text)
    for found in re.finditer(r"(?=(zorp\sblix|蓝\n?莓|莓酱))", text):
        expected[slice(*found.span(1))] = re.sub(".", "*", found[1])
    assert mask("--by", "term", "a.txt")["a.txt"].decode() == "".join(expected)


@pytest.mark.parametrize(
    ("codec", "bom", "options"),
    [("gbk", "", ["--encoding", "GBK"]), ("utf-16-be", "\ufeff", []), ("utf-16-le", "\ufeff", [])],
)
def test_the_encoding_is_kept(mask, write, codec, bom, options):
    write("a.txt", (bom + "好吃的蓝莓 zorp\r\n" * 30_000).encode(codec))
    expected = (bom + "好吃的** ****\r\n" * 30_000).encode(codec)
    assert mask(*options, "--by", "term", "a.txt") == {"a.txt": expected}


def test_the_compression_is_kept(mask, write):
    formats = {"a.gz": gzip, "a.bz2": bz2, "a.xz": lzma, "a.deflate": zlib}
    for name, module in formats.items():
        write(f"in/{name}", module.compress(b"one zorp\n" * 70_000))
    write("in/empty.gz", gzip.compress(b""))
    copies = mask("--by", "term", "in")
    for name, module in formats.items():
        assert module.decompress(copies[name]) == b"one ****\n" * 70_000
    assert copies["empty.gz"]
    assert gzip.decompress(copies["empty.gz"]) == b""


def test_bad_bytes_are_kept_or_refused(mask, write):
    write("a.txt", b"\xffzorp\xe8\x93 zo\xffrp\0zorp")
    assert mask("--bad-bytes", "replace", "a.txt") == {"a.txt": b"\xff****\xe8\x93 zo\xffrp\0****"}
    assert not mask(
        "--bad-bytes", "replace", "--encoding", "GBK", "a.txt", status=2, directory="no"
    )


def test_only_the_field_of_a_json_record_changes(mask, write):
    line = r'{"a":["zorp\\",{"b":"\"zorp"}], "post":{"n":1e3,"body":"%s"},"z":"zorp"}' + "\r\n"
    write("a.jsonl", (line % r"\t\u84dd\n\u8393 é\u00e9 \ud83c\udf47 \"q\" zorp") * 5000 + "{}")
    expected = (line % r"\t*\n* é\u00e9 * *** ****") * 5000 + "{}"
    assert mask("--field", "post.body", "--by", "term", "a.jsonl")["a.jsonl"].decode() == expected


def test_a_huge_number_does_not_move_the_field(mask, write):
    line = '{"n":123456789012345678901234567890,"body":"%s","other":"zorp"}'
    write("a.jsonl", line % "zorp")
    assert mask("--field", "body", "a.jsonl")["a.jsonl"].decode() == line % "****"


@pytest.mark.parametrize("options", [[], ["--field", "phone"]])
def test_a_json_number_with_a_hit_becomes_a_string(mask, write, options):
    write("terms.txt", "64")
    write("a.jsonl", '{"phone":64.64,"id":1}\n{"phone":64}')
    assert mask(*options, "a.jsonl")["a.jsonl"] == b'{"phone":"**.**","id":1}\n{"phone":"**"}'


def test_only_the_column_of_a_table_changes(mask, write):
    def table(*texts):
        out = io.StringIO()
        csv.writer(out).writerows([["Title"], ["zorp", "body"], *(["zorp", t] for t in texts)])
        return out.getvalue()

    write("in/a.csv", table('"x", zorp\nblix "q" "', "蓝莓"))
    write("in/header.csv", table())
    assert mask("--field", "body", "in") == {
        "a.csv": table('"x", ****\n**** *** "', "**").encode(),
        "header.csv": table().encode(),
    }


def test_copies_of_any_paths_stay_inside_the_directory(mask, write, tmp_path):
    write("x/one/a.txt", "zorp")
    absolute = write("x/two/a.txt", "blix")
    copies = mask("x/two/../one/a.txt", "x/one", absolute)
    assert copies == {"one/a.txt": b"****", "two/a.txt": b"blix"}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["masked", "terms.txt", "x"]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--mask", "in", "in/a.txt"], "already exists"),
        (["--mask", "in/masked", "in"], "inside input directory"),
        (["--mask", "masked", "-"], "save it to a file"),
        (["--mask", "out/masked", "-o", "out", "in"], "overlap"),
        (["--mask", "masked", "--engine", "hadoop", "in"], "run locally"),
        (["--mask", "masked", "in", "bad.txt"], "invalid UTF-8"),
    ],
)
def test_an_error_leaves_no_output(millrace, write, tmp_path, args, message):
    write("terms.txt", "zorp")
    write("in/a.txt", "zorp")
    write("bad.txt", b"\xff")
    before = sorted(tmp_path.rglob("*")), read_tree(tmp_path)
    assert message in millrace.error("screen", "--terms", "terms.txt", *args)
    assert (sorted(tmp_path.rglob("*")), read_tree(tmp_path)) == before


def test_a_failed_write_leaves_no_directory(millrace, write, tmp_path):
    write("terms.txt", "zorp")
    write("in/a.txt", "zorp")
    write("in/b.txt", "blix\n" * 100_000)

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    args = "screen", "--terms", "terms.txt", "--mask", "masked", "in"
    assert "b.txt" in millrace(*args, status=2, preexec_fn=limit_file_size).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "terms.txt"]


def test_every_field_that_is_read_is_masked(mask, write):
    line = '{"b":"\\u00e9 %s","other":"zorp","e":"","a":"%s"}\n{"%s":[1,"\\n%s"]}\n'
    write("in/a.jsonl", line % ("zorp", "\\u84dd莓", "zorp", "zorp"))
    write("in/a.csv", 'b,other,e,a\n"""x"" zorp",zorp,,蓝莓\n')
    assert mask("--field", "a", "--field", "e", "--field", "b", "in") == {
        "a.jsonl": (line % ("****", "**", "****", "****")).encode(),
        "a.csv": b'b,other,e,a\n"""x"" ****",zorp,,**\n',
    }


def test_indented_json_is_masked_without_fields(mask, write):
    write("a.json", json.dumps([{"a": "蓝莓", "b": 1.5}, "", "x zorp"], indent=2))
    assert mask("a.json")["a.json"].decode() == json.dumps(
        [{"a": "**", "b": 1.5}, "", "x ****"], indent=2
    )


@pytest.mark.parametrize(
    ("terms", "options", "text"),
    [
        ("blue\nberry pie\n", ["--allow", "allow.txt"], "a blue berry pie"),
        ("蓝莓\n苹果\n", ["--loose"], "蓝苹果莓"),
    ],
)
def test_a_masked_copy_screens_clean(millrace, write, terms, options, text):
    write("allow.txt", "blue berry")
    write("in/a.txt", text)
    write("in/a.jsonl", json.dumps({"text": text}))
    screen = "screen", "--terms", write("terms.txt", terms), *options
    millrace(*screen, "--mask", "masked", "in", status=1)
    millrace(*screen, "masked")


def get_copy_mode(millrace, write, tmp_path, umask):
    args = "screen", "--terms", write("terms.txt", "zorp"), "--mask", "masked", "in/a.txt"
    millrace(*args, status=1, umask=umask)
    return stat.S_IMODE((tmp_path / "masked/a.txt").stat().st_mode)


@pytest.mark.parametrize(
    ("file_mode", "directory_mode", "umask", "expected"),
    [
        (0o644, 0o755, 0o022, 0o644),
        (0o600, 0o755, 0o022, 0o600),
        (0o640, 0o755, 0o000, 0o640),
        (0o777, 0o755, 0o027, 0o640),
        (0o644, 0o700, 0o022, 0o600),
        (0o644, 0o750, 0o022, 0o640),
    ],
)
def test_a_copy_is_no_more_readable_than_its_input(
    millrace, write, tmp_path, file_mode, directory_mode, umask, expected
):
    path = write("in/a.txt", "secret zorp")
    path.chmod(file_mode)
    path.parent.chmod(directory_mode)
    assert get_copy_mode(millrace, write, tmp_path, umask) == expected


def test_the_copy_of_an_input_with_an_acl_is_private(millrace, write, tmp_path):
    # Tags: the owner, a named user, the group, the mask and others. Only the named user is denied.
    entries = [(1, 6, -1), (2, 0, os.getuid()), (4, 4, -1), (16, 4, -1), (32, 4, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    os.setxattr(write("in/a.txt", "secret zorp"), "system.posix_acl_access", acl)
    assert get_copy_mode(millrace, write, tmp_path, 0o022) == 0o600


def test_hkscs_letters_with_combining_marks_are_written_back(mask, write):
    content = b"\x88\x62\x88\x64\x88\xa3\x88\xa5\x88\x66 %s\n"
    write("a.txt", content % b"zorp")
    assert mask("--encoding", "big5", "a.txt")["a.txt"] == content % b"****"
