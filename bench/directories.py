"""Splits a text into a directory of files."""

from codecs import BOM_UTF8
from dataclasses import replace
from pathlib import Path

from bench import corpora
from bench.command import BenchmarkCommand

# The name of the symbolic link that `link_input_directory` creates.
INPUT_LINK = Path("in")


def strip_bom(chunk: bytes) -> bytes:
    """Removes a U+FEFF that splitting has moved to the start of a file.

    Millrace and Hadoop would drop it as a byte order mark, but ClickHouse would not.
    """
    return chunk.removeprefix(BOM_UTF8)


def split_into_files(text: Path, size: int) -> Path:
    """Returns a directory with `text` split at line ends into files of about `size` bytes."""

    def write(directory: Path) -> None:
        directory.mkdir()
        with text.open("rb") as source:
            chunks = iter(lambda: source.read(size) + source.readline(), b"")
            for index, chunk in enumerate(chunks):
                (directory / f"{index:06}.txt").write_bytes(strip_bom(chunk))

    return corpora.get_corpus(f"{text.stem}-in-files-of-{size}", write)


def link_input_directory(directory: Path, *commands: BenchmarkCommand) -> list[BenchmarkCommand]:
    """Gives each command `directory` as INPUT_LINK, so their results contain identical paths."""
    link = ("sh", "-c", f'ln -s "$0" {INPUT_LINK} && exec "$@"', directory)
    return [replace(command, argv=link + command.argv) for command in commands]
