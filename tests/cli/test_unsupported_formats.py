"""Formats without a reader are rejected by name, although their bytes can decode as text."""

import bz2
import gzip
import io
import lzma
import subprocess
import zipfile
import zlib

import pytest

LENIENT = ("--encoding", "latin-1", "--bad-bytes", "replace")


@pytest.mark.parametrize("kind", ["v7", "ustar", "gnu", "posix"])
def test_every_kind_of_tar_under_any_name(millrace, write, tmp_path, kind):
    write("蓝莓.txt", "zorp")
    tar = subprocess.check_output(["tar", "-c", f"--format={kind}", "蓝莓.txt"], cwd=tmp_path)
    assert millrace.rows("count", write("a.TGZ", gzip.compress(tar))) == {"zorp": 1}
    for name, content in {"a": tar, "a.gz": gzip.compress(tar)}.items():
        write(name, content)
        assert f"{name} is an archive (tar)" in millrace.error("count", name, *LENIENT)
    assert "--input-format archive" in millrace.error("count", stdin=tar)
    assert millrace.rows("count", "--input-format", "archive", stdin=tar) == {"zorp": 1}


def test_other_archives(millrace, write):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("a.txt", "zorp")
    prefixes = {
        "zip": buffer.getvalue(),
        "7z": b"7z\xbc\xaf\x27\x1c\0\4",
        "RAR": b"Rar!\x1a\x07\1\0" + bytes(32),
        "ar": b"!<arch>\na.txt/",
        "cpio": b"070701" + b"0" * 104 + b"a.txt\0zorp",
    }
    for kind, prefix in prefixes.items():
        assert f"archive ({kind})" in millrace.error("count", write("a", prefix), *LENIENT)


def test_the_suggested_exclude_pattern_keeps_other_compressed_files(millrace, write):
    write("in/a.pdf.gz", gzip.compress(b"%PDF-1.4"))
    write("in/b.txt.gz", gzip.compress(b"zorp"))
    assert "--exclude '*.pdf.gz'" in millrace.error("count", "in")


def test_text_that_resembles_a_header_is_read(millrace):
    for text in (
        "070701 0707",
        "0" * 600,
        "PK BZh9",
        "ORC PAR1",
        "ORC\x01a\x02b",
        "x^2 + y^2 = z^2",
        "a\x01b\x01c\x01d\x01e",
        "%PDF files",
        "Date: today",
        "x" * 256 + " ustar " + "x" * 600,
    ):
        assert list(millrace.rows("count", stdin=text)) == sorted(text.split())


@pytest.mark.parametrize(
    ("module", "suffix"), [(gzip, ".gz"), (bz2, ".bz2"), (lzma, ".xz"), (zlib, ".deflate")]
)
def test_compressed_data_without_its_suffix(millrace, module, suffix):
    message = millrace.error("count", *LENIENT, stdin=module.compress(b"zorp"))
    assert f"a file named *{suffix}" in message


def test_a_file_that_is_compressed_twice(millrace, write):
    write("a.gz", gzip.compress(bz2.compress(b"zorp")))
    assert "twice; decompress it once, to a file named *.bz2" in millrace.error("count", "a.gz")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("PDF", b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n"),
        ("RTF", rb"{\rtf1\ansi zo{\b rp}}"),
        ("MHTML", b"From: <Saved>\r\nContent-Type: Multipart/Related;\r\n\r\nzo=\r\nrp"),
        ("Parquet", b"PAR1\x15\x04\x15\x10"),
        ("ORC", b"ORC\x11\0\0\n\x06"),
        ("Avro", b"Obj\x01\x04\x14avro.codec\x08null"),
        ("legacy Microsoft Office", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0"),
        ("Microsoft Office", b"PK\x03\x04" + bytes(26) + b"[Content_Types].xml"),
        ("LZ4", b"\x04\x22\x4d\x18\x64\x40"),
        ("gzip", gzip.compress(b"zorp", mtime=0)),
    ],
)
def test_formats_are_rejected_under_any_name_and_options(millrace, write, name, content):
    screen = "screen", "--terms", write("terms.txt", "zorp")
    for args in [*screen], [*screen, *LENIENT], ["count", "--bad-bytes", "replace"]:
        message = millrace.error(*args, write("a.dat", content))
        assert f" {name} " in message
        assert "--bad-bytes" not in message
        assert "unpack" not in message


@pytest.mark.parametrize("encoding", ["utf-16le", "utf-16be", "utf-32le"])
@pytest.mark.parametrize("text", ["hello world", "привет мир", "快来买蓝莓\n", "नमस्ते दुनिया"])
def test_wide_text_without_a_bom_needs_its_encoding(millrace, write, encoding, text):
    write("a.txt", text.encode(encoding))
    wrong_encoding = "utf-16be" if encoding == "utf-16le" else "utf-16le"
    for options in [], LENIENT, ["--bad-bytes", "replace"], ["--encoding", wrong_encoding]:
        assert "appears to be UTF-16" in millrace.error("count", "a.txt", *options)
    assert set(millrace.rows("count", "a.txt", "--encoding", encoding)) == set(text.split())


def test_replacement_does_not_hide_utf16_without_a_nul_byte(millrace, write):
    write("a.txt", "快来买蓝莓".encode("utf-16le"))
    assert "appears to be UTF-16" in millrace.error("count", "a.txt", "--bad-bytes", "replace")


def test_wordcount_reads_what_hadoop_reads(millrace, write):
    write("in/a.rtf", rb"{\rtf1 a}")
    write("in/b.txt", "hello world".encode("utf-16le"))
    write("in/c.dat", gzip.compress(b"zorp"))
    assert millrace.counters("wordcount", "in", "out", "--bad-bytes", "replace")["Files read"] == 3


def test_screen_never_advises_replacing_undecodable_text(millrace, write):
    screen = "screen", "--terms", write("terms.txt", "蓝莓"), write("a.txt", "蓝莓".encode("gbk"))
    for options in [], ["--encoding", "ascii"]:
        message = millrace.error(*screen, *options)
        assert "--encoding" in message
        assert "--bad-bytes" not in message
