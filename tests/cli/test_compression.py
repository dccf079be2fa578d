"""Compressed inputs and part files."""

import bz2
import gzip
import lzma
import random
import subprocess
import zlib
from collections import Counter

import pytest


def run_zstd(data, *options):
    return subprocess.run(
        ["zstd", "-c", *options], input=data, capture_output=True, check=True
    ).stdout


COMPRESSORS = {
    ".gz": gzip.compress,
    ".deflate": zlib.compress,
    ".bz2": bz2.compress,
    ".xz": lambda data: lzma.compress(data, preset=0),
    ".zst": run_zstd,
}
DECOMPRESSORS = {
    ".gz": gzip.decompress,
    ".deflate": zlib.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
    ".zst": lambda data: run_zstd(data, "-d"),
}
COMPRESS_KEY = "mapreduce.output.fileoutputformat.compress"

rng = random.Random(1)
TEXT = "".join(
    f"词{rng.randrange(60000)}{rng.choice([' ', ' ', chr(10)])}" for _ in range(90000)
).encode()


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_reads_every_member_whatever_the_split_size(millrace, write, suffix):
    # The member boundary is inside a character.
    compressed = COMPRESSORS[suffix](TEXT[:1]) + COMPRESSORS[suffix](TEXT[1:])
    name = write("a.txt" + suffix.upper(), compressed)
    assert millrace.rows("count", "--max-split", "1K", name) == Counter(TEXT.decode().split())
    assert millrace.counters("count", name)["Bytes Read"] == len(compressed)


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_a_truncated_file_leaves_no_output(millrace, write, tmp_path, suffix):
    write("in/a.txt", "zorp")
    write("in/b" + suffix, COMPRESSORS[suffix](TEXT)[:-1])
    assert f"in/b{suffix} is truncated" in millrace.error("count", "in", "-o", "out")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


@pytest.mark.parametrize("command", [["bzip2", "-1"], ["xz", "-0", "-T2", "--block-size=100K"]])
def test_blocks_of_one_file_decompress_in_parallel(millrace, write, command):
    compressed = subprocess.run(command, input=TEXT, capture_output=True, check=True).stdout
    name = "a.bz2" if command[0] == "bzip2" else "a.xz"
    assert millrace.rows("count", "-j", "3", write(name, compressed)) == Counter(
        TEXT.decode().split()
    )
    half = len(compressed) // 2
    assert "truncated" in millrace.error("count", "-j", "3", write(name, compressed[:half]))
    corrupt = compressed[:half] + b"zorp" + compressed[half + 4 :]
    assert "corrupt" in millrace.error("count", "-j", "3", write(name, corrupt))


def test_corruption_error_names_the_file(millrace, write):
    compressed = bytearray(gzip.compress(TEXT))
    compressed[-5] ^= 1
    assert "a.gz is corrupt" in millrace.error("count", write("a.gz", compressed))


def test_invalid_text_in_an_intact_file_is_an_encoding_error(millrace, write):
    message = millrace.error("count", write("a.gz", gzip.compress(b"a\n\xff" + TEXT)))
    assert "a.gz: line 2, byte offset 2" in message and "--encoding" in message


@pytest.mark.parametrize("name", ["a.snappy", "a.LZ4"])
def test_hadoops_other_codecs_are_rejected(millrace, write, name):
    write(f"in/{name}", "zorp")
    assert f"in/{name}" in millrace.error("count", "in", "--bad-bytes", "replace")


def test_compression_encoding_and_records_combine(millrace, write):
    name = write("a.CSV.gz", gzip.compress('编号,正文\r\n1,"蓝莓\r\n苹果"\r\n'.encode("gbk")))
    assert millrace.rows("count", name, "--encoding", "gbk", "--field", "正文") == {
        "蓝莓": 1,
        "苹果": 1,
    }


def test_a_window_that_does_not_fit_the_budget_is_rejected(millrace, write):
    compressed = run_zstd(b"zorp", "--long=28")
    assert "--memory" in millrace.error("count", write("a.zst", compressed), "--memory", "64M")
    assert millrace.rows("count", "a.zst", "--memory", "1G") == {"zorp": 1}
    later = write("b.zst", run_zstd(b"blix ") + compressed)
    assert "raise --memory" in millrace.error("count", later, "--memory", "64M")


def test_large_windows_are_serialized_within_the_budget(millrace, write, tmp_path, sanitized):
    compressed = run_zstd((b"z" * 99 + b"\n") * 400_000, "-1", "--long=25")
    for number in range(4):
        write(f"in/{number}.zst", compressed)
    command = millrace.command(
        "count", "in", "--memory", "96M", "--threads", "4", "--max-split", "1"
    )
    result = subprocess.run(
        ["time", "-f", "%M", *command], cwd=tmp_path, capture_output=True, check=True
    )
    assert result.stdout == b"z" * 99 + b"\t1600000\n"
    assert sanitized or int(result.stderr) < 96 * 1024


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_compressed_parts_equal_uncompressed_output(millrace, write, tmp_path, suffix):
    expected = millrace("count", write("a.txt", TEXT), "--format", "csv").stdout
    millrace("count", "a.txt", "--format", "csv", "-o", "out", "--compress", suffix[1:])
    assert DECOMPRESSORS[suffix]((tmp_path / f"out/part-r-00000{suffix}").read_bytes()) == expected


@pytest.mark.parametrize(
    ("codec", "suffix"),
    [(None, ".deflate"), ("GzipCodec", ".gz"), ("BZip2Codec", ".bz2"), ("ZStandardCodec", ".zst")],
)
def test_hadoops_keys_compress_even_empty_parts(millrace, write, tmp_path, codec, suffix):
    keys = [f"-D{COMPRESS_KEY}=true"] + [
        f"-D{COMPRESS_KEY}.codec=org.apache.hadoop.io.compress.{codec}"
    ] * bool(codec)
    millrace("wordcount", *keys, "-r", "2", write("a.txt", "a a"), "out")
    parts = [(tmp_path / f"out/part-r-0000{part}{suffix}").read_bytes() for part in (0, 1)]
    assert all(parts) and list(map(DECOMPRESSORS[suffix], parts)) == [b"a\t2\n", b""]
    assert millrace.rows("count", "out") == {"a": 1, "2": 1}


def test_compression_needs_an_output_directory_and_a_known_codec(millrace):
    assert "--output" in millrace.error("count", "--compress", "gzip")
    keys = (
        f"-D{COMPRESS_KEY}=true",
        f"-D{COMPRESS_KEY}.codec=org.apache.hadoop.io.compress.SnappyCodec",
    )
    assert "SnappyCodec" in millrace.error("count", *keys, "-o", "out")
