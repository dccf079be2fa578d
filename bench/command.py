"""A benchmarked command and its measurement."""

import hashlib
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

STANDARD_OUTPUT = "standard-output"

# A command is repeated until its total time or its run count reaches one of these limits.
_MAX_TOTAL_SECONDS = 3.0
_MAX_RUN_COUNT = 9


class BenchError(Exception):
    """A command failed or produced a wrong result, so its time is invalid."""


def digest(files: Sequence[Path]) -> str:
    """Returns the SHA-256 of the concatenated contents of `files`."""
    sha = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            while chunk := file.read(1 << 20):
                sha.update(chunk)
    return sha.hexdigest()


@dataclass(frozen=True)
class BenchmarkCommand:
    """Each run starts in an empty directory, with standard output redirected to a file there."""

    name: str
    argv: tuple[str | Path, ...]
    # A glob that matches the result files in that directory.
    output: str = STANDARD_OUTPUT
    # Parses those files into the value to compare. None for a baseline that computes no result.
    parse_output: Callable[[Sequence[Path]], object] | None = digest
    # The exit statuses that mean success.
    success_statuses: tuple[int, ...] = (0,)


@dataclass(frozen=True)
class Measurement:
    """The median of a command's runs."""

    command: BenchmarkCommand
    seconds: float
    # User and system time of the process and the children it waited for.
    cpu_seconds: float
    # The maximum resident set size over those processes and over all runs.
    peak_bytes: int
    run_count: int
    result: object


def measure_command(command: BenchmarkCommand) -> Measurement:
    runs = [run_once(command)]
    while len(runs) < _MAX_RUN_COUNT and sum(run.seconds for run in runs) < _MAX_TOTAL_SECONDS:
        runs.append(run_once(command))
    if any(run.result != runs[0].result for run in runs):
        raise BenchError(f"{command.name} gave different outputs from run to run")
    return Measurement(
        command,
        seconds=statistics.median(run.seconds for run in runs),
        cpu_seconds=statistics.median(run.cpu_seconds for run in runs),
        peak_bytes=max(run.peak_bytes for run in runs),
        run_count=len(runs),
        result=runs[0].result,
    )


def run_once(command: BenchmarkCommand) -> Measurement:
    with tempfile.TemporaryDirectory(prefix="millrace-bench-") as temporary_directory:
        usage_file, directory = Path(temporary_directory, "usage"), Path(temporary_directory, "run")
        directory.mkdir()
        # A child inherits its parent's peak RSS, so a small parent (GNU time) starts the command.
        timer = ("time", "--quiet", "--format=%M", f"--output={usage_file}")
        argv = timer + command.argv
        with (directory / STANDARD_OUTPUT).open("wb") as output:
            cpu_before, start = _get_children_cpu_seconds(), time.perf_counter()
            process = subprocess.run(
                argv, cwd=directory, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE
            )
            seconds = time.perf_counter() - start
            cpu_seconds = _get_children_cpu_seconds() - cpu_before
        if process.returncode not in command.success_statuses:
            message = process.stderr.decode(errors="replace")[-2000:]
            raise BenchError(f"{command.name} exited with {process.returncode}\n{message}")
        peak_bytes = int(usage_file.read_text()) * 1024
        result = _read_result(command, directory)
    return Measurement(command, seconds, cpu_seconds, peak_bytes, 1, result)


def _get_children_cpu_seconds() -> float:
    """Uses getrusage: GNU time truncates to 10 ms, which would inflate the serial fraction."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _read_result(command: BenchmarkCommand, directory: Path) -> object:
    if command.parse_output is None:
        return None
    files = sorted(directory.glob(command.output))
    if not files:
        raise BenchError(f"{command.name} wrote no {command.output}")
    return command.parse_output(files)
