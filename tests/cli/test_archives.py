"""The members of zip and tar archives are read as the files of a directory are."""

import bz2
import gzip
import io
import json
import lzma
import random
import subprocess
import tarfile
import zipfile

import pytest

from tests.conftest import ROOT

CASES = json.loads((ROOT / "tests/cases/archives.json").read_text())
SCREEN = ("screen", "--terms", "terms.txt")
APPLE_DOUBLE = b"\0\5\26\7\0\2\0\0\xff"


def to_bytes(content):
    return content.encode() if isinstance(content, str) else content


class UnseekableBuffer(io.BytesIO):
    """Makes zipfile write each member's size after its data."""

    def seek(self, *_):
        raise OSError


def make_zip(members, method=zipfile.ZIP_DEFLATED, buffer_type=io.BytesIO):
    buffer = buffer_type()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def make_tar(members, links=()):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(to_bytes(content))
            archive.addfile(entry, io.BytesIO(to_bytes(content)))
        for name, entry_type, target in links:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = entry_type, target
            archive.addfile(entry)
    return buffer.getvalue()


def compress_zstd(content):
    return subprocess.check_output(["zstd", "-c"], input=content)


ARCHIVE_WRITERS = {
    "a.zip": make_zip,
    "stored.ZIP": lambda members: make_zip(members, zipfile.ZIP_STORED),
    "streamed.zip.gz": lambda members: gzip.compress(
        make_zip(members, buffer_type=UnseekableBuffer)
    ),
    "a.tar": make_tar,
    "a.tgz": lambda members: gzip.compress(make_tar(members)),
    "a.tar.bz2": lambda members: bz2.compress(make_tar(members)),
    "a.txz": lambda members: lzma.compress(make_tar(members), preset=0),
    "a.tar.zst": lambda members: compress_zstd(make_tar(members)),
}


@pytest.fixture(autouse=True)
def terms(write):
    write("terms.txt", "zorp\n蓝莓\n")


@pytest.fixture
def find_documents(millrace):
    return lambda *args, **options: millrace.rows(
        *SCREEN, "--by", "document", *args, status=1, **options
    )


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_cases(millrace, write, case):
    for name, content in case["files"].items():
        write(name, content.get("text") or bytes.fromhex(content["hex"]))
    status = 1 if case["args"][0] == "screen" else 0
    assert millrace.rows(*case["args"], status=status) == case["expected"]


@pytest.mark.parametrize("name", ARCHIVE_WRITERS)
def test_members_are_read_by_their_suffixes_in_order(millrace, find_documents, write, name):
    members = {
        "z.txt": "zorp",
        "./文章/蓝莓.txt": "蓝莓".encode("utf-16"),
        "empty.txt": "",
        "b.jsonl": json.dumps({"text": "蓝莓"}),
        "c.txt.xz": lzma.compress(b"zorp zorp", preset=0),
        "d.tgz": gzip.compress(make_tar({"e.zip": make_zip({"f.txt.gz": gzip.compress(b"zorp")})})),
        "large.txt": "a zorp b\n" + "some other words\n" * 70_000 + "zorp",
    }
    archive = write(name, ARCHIVE_WRITERS[name](members))
    write("first.txt", "zorp")
    write("last.txt", "zorp")
    assert list(find_documents("first.txt", name, "last.txt").items()) == [
        ("first.txt", 1),
        (f"{name}!/z.txt", 1),
        (f"{name}!/文章/蓝莓.txt", 1),
        (f"{name}!/b.jsonl:1", 1),
        (f"{name}!/c.txt.xz", 2),
        (f"{name}!/d.tgz!/e.zip!/f.txt.gz", 1),
        (f"{name}!/large.txt", 2),
        ("last.txt", 1),
    ]
    counters = millrace.counters("count", name, "--memory", "64M")
    assert counters["Bytes Read"] == archive.stat().st_size
    assert counters["Documents read"] == 7


def test_an_archive_counts_as_its_directory_does(millrace, write):
    rng = random.Random(1)
    members = {
        f"{index % 7}/{index}.txt": " ".join(f"w{rng.randrange(99)}" for _ in range(index))
        for index in range(500)
    }
    for name, content in members.items():
        write(f"in/{name}", content)
    expected = millrace.rows("count", "in")
    for name in "a.zip", "a.tgz":
        write(name, ARCHIVE_WRITERS[name](members))
        assert millrace.rows("count", name, "--threads", "4") == expected


@pytest.mark.parametrize("name", ["a.zip", "a.tar"])
def test_an_empty_archive_has_no_words(millrace, write, name):
    assert millrace.rows("count", write(name, ARCHIVE_WRITERS[name]({}))) == {}


def test_concatenated_tars_are_read_to_the_end(millrace, write):
    archive = write("a.tar", make_tar({"a": "one"}) + make_tar({"b": "two"}))
    assert millrace.rows("count", archive) == {"one": 1, "two": 1}


def test_filters_apply_to_members(millrace, find_documents, write):
    names = ["a.txt", "b.log", "drafts/c.txt", ".d.txt", ".git/e"]
    members = {name: name for name in names} | {"__MACOSX/._a.txt": APPLE_DOUBLE}
    write("in/a.zip", make_zip(members | {"f.tar": make_tar({"g.txt": "g.txt"})}))

    def read_names(*options):
        return set(millrace.rows("count", "in", *options))

    assert read_names() == {"a.txt", "b.log", "drafts/c.txt", "g.txt"}
    assert read_names("--include", "*.txt") == {"a.txt", "drafts/c.txt", "g.txt"}
    assert read_names("--include", "drafts") == {"drafts/c.txt"}
    assert read_names("--include", "*.zip") == read_names()
    assert read_names("--exclude", "drafts", "--exclude", "*.tar") == {"a.txt", "b.log"}
    assert read_names("--hidden", "--exclude", "__MACOSX") == {*names, "g.txt"}

    write("b.zip", make_zip({".a": "zorp", ".git/b": "zorp", "__MACOSX/._a": APPLE_DOUBLE}))
    assert find_documents("b.zip") == {"b.zip!/.a": 1}


def test_skipped_members_are_counted(millrace, write):
    write("a.zip", make_zip({"a.txt": "a", "b.log": "b", ".c": "c"}))
    counters = millrace.counters("count", "a.zip", "--exclude", "*.log")
    assert {name: count for name, count in counters.items() if name.startswith("Members")} == {
        "Members read": 1,
        "Members skipped (excluded)": 1,
        "Members skipped (hidden)": 1,
    }
    assert "read 2 archive members and skipped 1: 1 hidden" in millrace("count", "a.zip").stderr
    assert "leave no file" in millrace.error(*SCREEN, "a.zip", "--include", "*.html")
    options = "--exclude", "*.log", "--write-clean", "out"
    assert "members of an archive were skipped" in millrace.error(*SCREEN, "a.zip", *options)


def test_the_suggested_exclude_pattern_skips_a_member(millrace, find_documents, write):
    write("a.zip", make_zip({"a.txt": "zorp", "d/b.bin": b"\xff", "c.png": b"\x89PNG"}))
    assert "--exclude 'a.zip!/d/b.bin'" in millrace.error(*SCREEN, "a.zip", "--exclude", "*.png")
    options = "--exclude", "*.png", "--exclude", "a.zip!/d/b.bin"
    assert find_documents("a.zip", *options) == {"a.zip!/a.txt": 1}


def test_options_apply_to_members(millrace, write):
    write("a.zip", make_zip({"a.csv": "id,text\n1,蓝莓\n".encode("gbk")}))
    assert millrace.rows("count", "a.zip", "--field", "text", "--encoding", "gbk") == {"蓝莓": 1}
    write("b.tar", make_tar({"part-0": '{"text": "a", "id": "b"}'}))
    assert "b.tar!/part-0" in millrace.error("count", "b.tar", "--field", "text")
    assert millrace.rows("count", "b.tar", "--field", "text", "--input-format", "jsonl") == {"a": 1}


def test_windows_member_names_are_decoded(find_documents, write):
    name = "文章\\蓝莓.txt".encode("gbk")
    placeholder = "x" * len(name)
    write("a.zip", make_zip({placeholder: "zorp"}).replace(placeholder.encode(), name))
    assert find_documents("a.zip") == {"a.zip!/文章/蓝莓.txt": 1}


def test_a_link_is_skipped_only_if_its_target_is_read(millrace, find_documents, write):
    links = [
        ("d/symbolic.txt", tarfile.SYMTYPE, "../a.bak"),
        ("hard.txt", tarfile.LNKTYPE, "a.bak"),
        ("outside.txt", tarfile.SYMTYPE, "../terms.txt"),
        ("pipe", tarfile.FIFOTYPE, ""),
    ]
    write("a.tar", make_tar({"a.bak": "zorp"}, links))
    assert find_documents("a.tar") == {"a.tar!/a.bak": 1}
    assert "a link to a.tar!/a.bak" in millrace.error(*SCREEN, "a.tar", "--include", "*.txt")
    write("b.tar", make_tar({"blob": "{}"}, [("a.json", tarfile.LNKTYPE, "blob")]))
    assert "another format" in millrace.error(*SCREEN, "b.tar")


def test_an_encrypted_member_is_an_error(millrace, write):
    content = bytearray(make_zip({"a.txt": "a long enough text"}))
    content[6] |= 1
    content[content.index(b"PK\1\2") + 8] |= 1
    write("a.zip", bytes(content))
    assert "a.zip!/a.txt is encrypted" in millrace.error(*SCREEN, "a.zip")


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tgz"])
def test_a_truncated_archive_is_an_error(millrace, write, name):
    content = ARCHIVE_WRITERS[name]({"a.txt": "one " * 200, "b.txt": "two"})
    sizes = [512, 1024, 1536, 2048, 2560] if name == "a.tar" else range(1, len(content), 11)
    for size in 0, *sizes, *([] if name == "a.tar" else [len(content) - 1]):
        write(name, content[:size])
        assert name in millrace.error("count", name), size


def test_a_wrong_checksum_is_an_error(millrace, write):
    content = make_zip({"a.txt": "zorp"}, zipfile.ZIP_STORED).replace(b"zorp", b"worp")
    write("a.zip", content)
    assert "a.zip!/a.txt is truncated or corrupt" in millrace.error(*SCREEN, "a.zip")
    write("a.tar", make_tar({"b.zip": content}))
    assert "a.tar!/b.zip!/a.txt is truncated or corrupt" in millrace.error(*SCREEN, "a.tar")
    write("a.tgz", gzip.compress(make_tar({"a.txt": "zorp"}), 0).replace(b"zorp", b"worp"))
    assert "checksum is wrong" in millrace.error(*SCREEN, "a.tgz")


@pytest.mark.parametrize(
    ("members", "format_name"),
    [
        ({"a.txt": "a", "[Content_Types].xml": "<a/>"}, "Microsoft Office"),
        ({"mimetype": "application/epub+zip"}, "EPUB"),
    ],
)
def test_a_zipped_document_is_not_an_archive(millrace, write, members, format_name):
    for name in "a.zip", "a.pptx", "a.odt", "a.epub", "a":
        write(name, make_zip(members, zipfile.ZIP_STORED))
        for options in [], ["--input-format", "archive", "--exclude", "*.xml"]:
            assert "format, not text" in millrace.error(*SCREEN, name, *options)
    assert format_name in millrace.error(*SCREEN, "a.zip")


def test_an_archive_is_neither_masked_nor_read_raw(millrace, write, tmp_path):
    write("a.zip", make_zip({"a.txt": "zorp"}))
    assert "--mask cannot rewrite a.zip" in millrace.error(*SCREEN, "a.zip", "--mask", "out")
    assert "is an archive" in millrace.error("wordcount", "a.zip", "out")
    assert "is an archive" in millrace.error("count", "a.zip", "--input-format", "text")
    assert not (tmp_path / "out").exists()


def test_nesting_is_limited(millrace, write):
    name, content = "a.txt", "zorp"
    for _ in range(8):
        name, content = "a.zip", make_zip({name: content})
    assert millrace.rows("count", write(name, content), "--memory", "64M") == {"zorp": 1}
    assert "more than 8 deep" in millrace.error("count", write(name, make_zip({name: content})))


def test_expansion_is_limited(millrace, write):
    entry = tarfile.TarInfo("skipped")
    entry.size = 1 << 30
    stream = compress_zstd(entry.tobuf()) + compress_zstd(bytes(1 << 20)) * 1025
    write("a.zip", make_zip({"b.tar.zst": stream}))
    message = millrace.error("count", "a.zip", "--exclude", "skipped", "--memory", "64M")
    assert "a.zip expands to more than 256 MiB" in message


def test_a_large_central_directory_is_not_loaded(millrace, write):
    members = {f"{index:0>1000}": "a" for index in range(2000)}
    assert millrace.rows("count", write("a.zip", make_zip(members)), "--memory", "64M") == {
        "a": 2000
    }


def test_gzip_may_have_zero_padding(millrace, write):
    member = gzip.compress(b"zorp\n")
    for size in 1, 3, 64, 200_000:
        assert millrace.rows("count", write("a.gz", member + bytes(size))) == {"zorp": 1}
        assert millrace.rows("count", write("a.gz", member + bytes(size) + member)) == {"zorp": 2}
        assert "corrupt" in millrace.error("count", write("a.gz", member + bytes(size) + b"x"))
    assert "corrupt" in millrace.error("count", write("a.gz", bytes(64)))


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.txt", "\ufeffa b\n" * 500, ["--max-split", "1K"]),
        ("a.txt", "a b\n".encode("utf-16"), []),
        ("a.csv", "text\n", ["--field", "text"]),
        ("a.jsonl.gz", gzip.compress(b'"a"\n', mtime=0) + bytes(200_000), []),
    ],
    ids=["byte order mark", "decoded", "only a header", "padded"],
)
def test_bytes_read_is_the_stored_size(millrace, write, name, content, options):
    path = write(name, content)
    assert millrace.counters("count", path, *options)["Bytes Read"] == path.stat().st_size


def test_a_link_out_of_the_archive_is_unread(millrace, write):
    write("a.tar", make_tar({"a.txt": "a"}, [("b.txt", tarfile.SYMTYPE, "../b.txt")]))
    message = millrace(*SCREEN, "a.tar", status=2).stderr
    assert "skipped a.tar!/b.txt: it is a link to ../b.txt" in message
    assert "could not read 1 input (1 unreadable)" in message
    assert millrace.rows("count", "a.tar") == {"a": 1}


def test_an_archive_with_only_skipped_members_is_not_clean(millrace, write):
    write("a.tar", make_tar({".git/a": "zorp"}))
    assert "read no document" in millrace(*SCREEN, "a.tar", status=2).stderr


def test_finder_metadata_does_not_prevent_a_clean_copy(millrace, write, tmp_path):
    members = {"a.txt": "a", ".DS_Store": b"\0\0\0\1Bud1", "__MACOSX/._a.txt": APPLE_DOUBLE}
    archive = write("a.zip", make_zip(members))
    millrace(*SCREEN, "a.zip", "--write-clean", "out")
    assert (tmp_path / "out/a.zip").read_bytes() == archive.read_bytes()
    write("b.zip", make_zip(members | {".git/a": "zorp"}))
    message = millrace(*SCREEN, "b.zip", "--write-clean", "other", status=2).stderr
    assert "members of an archive were skipped" in message


def test_members_have_verdicts_and_ids(millrace, write):
    write("a.zip", make_zip({"a.jsonl": '{"id":7,"t":"zorp"}\n{"t":"a"}', "b.csv": "id,t\n9,a"}))
    options = "--by", "verdict", "--field", "t", "--id-field", "id"
    rows = millrace.text(*SCREEN, "a.zip", *options, status=1).splitlines()
    expected = [["7", "flagged"], ["a.zip!/a.jsonl:2", "clean"], ["9", "clean"]]
    assert [row.split("\t")[:2] for row in rows] == expected
