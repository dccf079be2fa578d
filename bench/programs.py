"""Benchmark commands for millrace's programs, and the versions of all benchmarked programs."""

import os
import subprocess
from functools import cache
from pathlib import Path

from bench.cache import run_command
from bench.command import BenchmarkCommand

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("MILLRACE_BUILD") or ROOT / "build/release")
CORES = len(os.sched_getaffinity(0))

# The name and version of each program that has been prepared, for the report's footer.
versions: set[str] = set()


@cache
def record_version(*command: str | Path) -> None:
    """Adds the first line that `command` prints to `versions`."""
    versions.add(subprocess.check_output(command, text=True).partition("\n")[0])


@cache
def build_program(program: str) -> Path:
    """Builds `program`, which is a path relative to the build directory."""
    run_command(
        "cmake", "--build", BUILD, "--target", "millrace_cli" if program == "millrace" else program
    )
    return BUILD / program


def make_millrace_command(*arguments: str | Path, name: str = "millrace") -> BenchmarkCommand:
    record_version(build_program("millrace"), "--version")
    return BenchmarkCommand(name, (build_program("millrace"), *arguments))


def make_example_command(program: str, *arguments: str | Path) -> BenchmarkCommand:
    return BenchmarkCommand(program, (build_program(f"examples/{program}"), *arguments))


def make_shell_command(
    name: str, script: str, *arguments: str | Path, baseline: bool = False
) -> BenchmarkCommand:
    """`script` receives `arguments` as $1, $2 and so on. A baseline's output is not compared."""
    command = ("bash", "-o", "pipefail", "-c", script, name, *arguments)
    return (
        BenchmarkCommand(name, command, parse_output=None)
        if baseline
        else BenchmarkCommand(name, command)
    )
