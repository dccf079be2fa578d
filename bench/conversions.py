"""Converts a corpus to other formats: compressed, re-encoded, records, or a directory of files."""

import csv
import hashlib
import json
import sqlite3
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

from bench import corpora
from bench.corpora import KB
from bench.directories import strip_bom

# Typical invocations. Only multithreaded xz writes blocks that can be read in parallel.
_COMPRESSORS = {".gz": ("gzip",), ".zst": ("zstd",), ".bz2": ("bzip2",), ".xz": ("xz", "-T0", "-1")}


def compress_text(text: Path, suffix: str) -> Path:
    def write(path: Path) -> None:
        with path.open("wb") as file:
            subprocess.run((*_COMPRESSORS[suffix], "-c", text), stdout=file, check=True)

    return corpora.get_corpus(text.name + suffix, write)


def hash_decompressed_files(files: Sequence[Path]) -> str:
    """Returns the SHA-256 of the decompressed contents of `files`."""
    text = subprocess.check_output((_COMPRESSORS[files[0].suffix][0], "-dc", *files))
    return hashlib.sha256(text).hexdigest()


def encode_text(text: Path, encoding: str) -> Path:
    """Drops the characters that `encoding` cannot represent."""

    def write(path: Path) -> None:
        with path.open("w", encoding=encoding, errors="ignore", newline="") as file:
            file.writelines(read_articles(text, 64 * KB))

    return corpora.get_corpus(f"{text.name}.{encoding.lower()}", write)


def insert_invalid_bytes(text: Path) -> Path:
    """Inserts a byte that is invalid in UTF-8 about every 4 KB."""

    def write(path: Path) -> None:
        with path.open("wb") as file:
            file.writelines(lines.encode() + b"\xff\n" for lines in read_articles(text, 4 * KB))

    return corpora.get_corpus(f"{text.stem}-corrupt.txt", write)


def join_lines(text: Path) -> Path:
    def write(path: Path) -> None:
        with path.open("w", encoding="utf-8") as file:
            file.writelines(read_posts(text, 64 * KB))

    return corpora.get_corpus(f"{text.stem}-one-line.txt", write)


def read_articles(text: Path, size: int = KB) -> Iterator[str]:
    """Yields `text` in chunks of whole lines, each just over `size` characters."""
    with text.open(encoding="utf-8", newline="") as file:
        while lines := file.readlines(size):
            yield "".join(lines)


def read_posts(text: Path, size: int = 200) -> Iterator[str]:
    """Yields short articles with no line breaks."""
    return (article.replace("\n", " ").replace("\r", " ") for article in read_articles(text, size))


def write_json_lines(name: str, records: Iterator[object]) -> Path:
    """Uses `json.dumps`'s defaults, which escape every non-ASCII character."""

    def write(path: Path) -> None:
        with path.open("w", encoding="ascii") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)

    return corpora.get_corpus(name, write)


def write_table(name: str, texts: Iterator[str]) -> Path:
    """Writes CSV or TSV, according to the suffix of `name`, with the columns `id` and `text`."""

    def write(path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            separator = "\t" if path.suffix == ".tsv" else ","
            writer = csv.writer(file, delimiter=separator, lineterminator="\n")
            writer.writerow(("id", "text"))
            writer.writerows(enumerate(texts))

    return corpora.get_corpus(name, write)


def write_database(name: str, texts: Iterator[str]) -> Path:
    """Writes an SQLite database whose table `posts` has the columns `id` and `text`."""

    def write(path: Path) -> None:
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute("CREATE TABLE posts (id INTEGER PRIMARY KEY, text TEXT NOT NULL)")
            connection.executemany("INSERT INTO posts VALUES (?, ?)", enumerate(texts))

    return corpora.get_corpus(name, write)


def write_directory(name: str, texts: Iterator[str], max_file_count: int | None = None) -> Path:
    """Writes one file per text, 1,000 files per subdirectory."""

    def write(root: Path) -> None:
        for index, article in enumerate(islice(texts, max_file_count)):
            path = root / f"{index // 1000:03}" / f"{index}.txt"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(strip_bom(article.encode()))

    return corpora.get_corpus(name, write)
