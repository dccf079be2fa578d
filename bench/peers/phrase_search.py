"""Programs that find the matches of a list of literals. Neither normalises or tokenizes text."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from bench.cache import get_cached_path, run_command
from bench.command import BenchError, BenchmarkCommand, digest
from bench.programs import record_version, versions

RIPGREP_VERSION = "15.2.0"


def sum_counts(files: Sequence[Path]) -> int:
    """Returns the sum of the last field of each line."""
    with files[0].open("rb") as rows:
        return sum(int(row.replace(b":", b" ").split()[-1]) for row in rows)


def _install_ripgrep(directory: Path) -> None:
    if not shutil.which("cargo"):
        raise BenchError(
            f"ripgrep {RIPGREP_VERSION} is built with cargo; install Rust 1.85 or later"
        )
    run_command("cargo", "install", "--locked", "--root", directory, f"ripgrep@{RIPGREP_VERSION}")


def make_ripgrep_command(
    terms: Path, text: Path, options: Sequence[str] = ("--count-matches",)
) -> BenchmarkCommand:
    program = get_cached_path(f"ripgrep-{RIPGREP_VERSION}", _install_ripgrep) / "bin/rg"
    record_version(program, "--version")
    flags = ("--no-config", "--no-ignore", *options, "-F", "-f")
    return BenchmarkCommand(
        "ripgrep", (program, *flags, terms, text), parse_output=sum_counts, success_statuses=(0, 1)
    )


def _query_pkg_config(*options: str) -> list[str]:
    return subprocess.check_output(("pkg-config", *options, "libhs"), text=True).split()


def make_vectorscan_command(terms: Path, text: Path) -> BenchmarkCommand:
    source = Path(__file__).with_name("vectorscan_count.cpp")

    def build(path: Path) -> None:
        run_command(
            "g++", "-std=c++23", "-O2", source, "-o", path, *_query_pkg_config("--cflags", "--libs")
        )

    program = get_cached_path(f"vectorscan-count-{digest([source])[:8]}", build)
    versions.add(f"Vectorscan {_query_pkg_config('--modversion')[0]}")
    return BenchmarkCommand("Vectorscan", (program, terms, text), parse_output=sum_counts)
