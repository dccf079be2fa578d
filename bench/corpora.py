"""The inputs, built from Debian's packages. Every text is valid UTF-8 and ends with a line feed."""

import codecs
import gzip
import html
import re
import subprocess
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from bench.cache import get_cached_path, unpack_debian_package

KB = 10**3
MB = 10**6
GB = 10**9

_CHUNK_SIZE = 1 << 22


def get_corpus(name: str, build: Callable[[Path], object]) -> Path:
    """Returns the file or directory that `build` writes once, after warming the page cache."""
    path = get_cached_path(f"corpora/{name}", build)
    for file in [path] if path.is_file() else path.rglob("*"):
        if file.is_file():
            for _ in _read_chunks(file):
                pass
    return path


def get_text_corpus(name: str, chunks: Callable[[], Iterable[bytes]]) -> Path:
    """Returns a corpus of the bytes from `chunks`, without invalid UTF-8 sequences."""

    def write(path: Path) -> None:
        with path.open("wb") as file:
            decoded = "\n"
            for decoded in codecs.iterdecode(chunks(), "utf-8", "ignore"):
                file.write(decoded.encode())
            if not decoded.endswith("\n"):
                file.write(b"\n")

    return get_corpus(name, write)


def resize(source: Path, size: int) -> Path:
    """Returns `source` repeated or truncated to `size` bytes, extended to the next line end."""

    def write(path: Path) -> None:
        with source.open("rb") as reader, path.open("wb") as writer:
            while (remaining := size - writer.tell()) > 0:
                if chunk := reader.read(min(remaining, _CHUNK_SIZE)):
                    writer.write(chunk + reader.readline())
                else:
                    reader.seek(0)

    return get_corpus(f"{source.stem}-{size / MB:g}MB{source.suffix}", write)


def scale_corpus(source: Path, scale: float) -> Path:
    """Returns `source` resized by the factor `scale`."""
    return source if scale == 1 else resize(source, round(source.stat().st_size * scale))


def take_lines(source: Path, line_count: int) -> Path:
    def lines() -> Iterator[bytes]:
        with source.open("rb") as file:
            yield from islice(file, line_count)

    return get_text_corpus(f"{source.stem}-{line_count}-lines{source.suffix}", lines)


def get_bible() -> Path:
    """The King James Bible, one verse per line: 4.3 MB, 29 thousand distinct words."""

    def verses() -> Iterator[bytes]:
        reader = unpack_debian_package("bible-kjv") / "usr/bin/bible"
        data = unpack_debian_package("bible-kjv-text") / "usr/lib"
        return _read_output(reader, "-p", data, "-l", "100000", "gen1:1-rev22:21")

    return get_text_corpus("bible.txt", verses)


def get_gcide() -> Path:
    """An English dictionary: 40 MB, 668 thousand distinct words."""
    return get_text_corpus(
        "gcide.txt", lambda: _read_gzip_files("dict-gcide", "usr/share/dictd/gcide.dict.dz")
    )


def get_linux_source() -> Path:
    """Every file of Linux 6.1 as one text: 1.3 GB, 12 million distinct words."""

    def files() -> Iterator[bytes]:
        archive = unpack_debian_package("linux-source-6.1") / "usr/src/linux-source-6.1.tar.xz"
        return _read_output("tar", "--extract", "--to-stdout", "--file", archive)

    return get_text_corpus("linux-source.txt", files)


def get_cpp_headers() -> Path:
    """The headers of Boost 1.81 as one text."""

    def files() -> Iterator[bytes]:
        directory = unpack_debian_package("libboost1.81-dev") / "usr/include"
        return (path.read_bytes() for path in sorted(directory.rglob("*")) if path.is_file())

    return get_text_corpus("cpp-headers.txt", files)


def get_linux_doc() -> Path:
    """The Documentation directory of Linux 6.1: technical English with some translations."""
    pattern = "usr/share/doc/linux-doc-6.1/Documentation/**/*.gz"
    return get_text_corpus("linux-doc.txt", lambda: _read_gzip_files("linux-doc-6.1", pattern))


def get_chinese() -> Path:
    """Simplified Chinese sayings, poems and manual pages, with colour codes removed."""

    def read_chunks() -> Iterator[bytes]:
        fortunes = unpack_debian_package("fortunes-zh") / "usr/share/games/fortunes"
        for name in ("chinese", "song100", "tang300"):
            yield re.sub(rb"\x1b\[[0-9;]*m", b"", (fortunes / name).read_bytes())
        yield from _read_gzip_files("manpages-zh", "usr/share/man/zh_CN/**/*.gz")

    return get_text_corpus("chinese.txt", read_chunks)


def get_handbook(language: str = "all") -> Path:
    """The Debian Administrator's Handbook without markup: in one language, as "zh-CN", or all."""

    def pages() -> Iterator[bytes]:
        directory = unpack_debian_package("debian-handbook") / "usr/share/doc/debian-handbook/html"
        for page in sorted(directory.glob(f"{'*' if language == 'all' else language}/*.html")):
            yield html.unescape(re.sub(r"<[^>]*>", "", page.read_text("utf-8"))).encode() + b"\n"

    return get_text_corpus(f"handbook-{language}.txt", pages)


def _read_chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, _CHUNK_SIZE), b"")


def _read_gzip_files(package: str, pattern: str) -> Iterator[bytes]:
    for path in sorted(unpack_debian_package(package).glob(pattern)):
        if not path.is_symlink():
            yield gzip.decompress(path.read_bytes())


def _read_output(*command: str | Path) -> Iterator[bytes]:
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        assert process.stdout
        yield from iter(partial(process.stdout.read, _CHUNK_SIZE), b"")
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
