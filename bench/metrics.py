"""The metrics that a case yields. Each becomes a row of its suite's table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from bench.command import BenchError, BenchmarkCommand, Measurement

MIB = 1 << 20


@dataclass(frozen=True)
class Settings:
    """The command-line options that apply to every case."""

    scale: float = 1.0
    hadoop: bool = False
    # The metrics will not be measured, so a case need not start servers.
    prepare: bool = False
    # Search again for the peer settings that a case otherwise takes from a constant.
    search: bool = False
    # The commit or executable that the suite `baseline` compares with. The default is 0.2.0.
    baseline: str = "4eb72bc"
    # Disable AVX-512 in millrace and in the baseline.
    avx2: bool = False

    def size(self, full_size: int) -> int:
        """Returns `full_size`, a count of bytes, lines or files, multiplied by `scale`."""
        return max(1, round(full_size * self.scale))


@dataclass(frozen=True)
class Result:
    """A metric's value, and the two measurements behind it as text."""

    value: float
    ours: str = ""
    theirs: str = ""


@dataclass(frozen=True)
class Metric:
    """`compute` derives the value from the measurements of `commands`, in the same order."""

    title: str
    commands: Sequence[BenchmarkCommand]
    compute: Callable[[Sequence[Measurement]], Result]
    min_value: float | None = None
    max_value: float | None = None
    unit: str = "x"
    # Whether all commands that have a result must produce the same one.
    same_output: bool = True
    # Set where a case repeats the metric at several sizes.
    input_bytes: int | None = None

    def evaluate(self, measure: Callable[[BenchmarkCommand], Measurement]) -> Result:
        measurements = [measure(command) for command in self.commands]
        if self.same_output:
            _check_results_match(measurements)
        return self.compute(measurements)

    def meets_target(self, value: float) -> bool | None:
        """Returns None if the metric has no target."""
        if self.min_value is not None:
            return value >= self.min_value
        if self.max_value is not None:
            return value <= self.max_value
        return None


# A case prepares its inputs and yields metrics. Each is measured before the case resumes, so a
# case can keep a server running around a yield.
Case = Callable[[Settings], Iterator[Metric]]


def compare_speed(
    title: str,
    ours: BenchmarkCommand,
    *peers: BenchmarkCommand,
    min_value: float | None = None,
    same_output: bool = True,
) -> Metric:
    """Returns the time of the fastest of `peers` divided by the time of `ours`."""

    def compute(runs: Sequence[Measurement]) -> Result:
        best = min(runs[1:], key=lambda run: run.seconds)
        return Result(
            best.seconds / runs[0].seconds, _format_seconds(runs[0]), _format_name_and_seconds(best)
        )

    return Metric(title, (ours, *peers), compute, min_value=min_value, same_output=same_output)


def compare_time(
    title: str,
    ours: BenchmarkCommand,
    *baselines: BenchmarkCommand,
    max_value: float | None = None,
    same_output: bool = True,
) -> Metric:
    """Returns the time of `ours` divided by the total time of `baselines`."""

    def compute(runs: Sequence[Measurement]) -> Result:
        total = sum(run.seconds for run in runs[1:])
        theirs = " + ".join(map(_format_name_and_seconds, runs[1:]))
        return Result(runs[0].seconds / total, _format_seconds(runs[0]), theirs)

    return Metric(title, (ours, *baselines), compute, max_value=max_value, same_output=same_output)


def compare_memory(
    title: str, ours: BenchmarkCommand, peer: BenchmarkCommand, *, max_value: float | None = None
) -> Metric:
    """Returns the peak memory of `ours` divided by that of `peer`."""

    def compute(runs: Sequence[Measurement]) -> Result:
        our_mib, peer_mib = (run.peak_bytes / MIB for run in runs)
        return Result(our_mib / peer_mib, f"{our_mib:.0f} MiB", f"{peer.name} {peer_mib:.0f} MiB")

    return Metric(title, (ours, peer), compute, max_value=max_value)


def report_serial_fraction(title: str, ours: BenchmarkCommand) -> Metric:
    """Returns the percentage of a two-thread run during which at most one thread was busy."""

    def compute(runs: Sequence[Measurement]) -> Result:
        busy_cores = runs[0].cpu_seconds / runs[0].seconds
        return Result(100 * max(0, 2 - busy_cores), f"{busy_cores:.2f} cores busy")

    return Metric(title, (ours,), compute, unit="%")


def report_peak_memory(
    title: str, ours: BenchmarkCommand, *, max_mib: float | None = None
) -> Metric:
    def compute(runs: Sequence[Measurement]) -> Result:
        return Result(runs[0].peak_bytes / MIB)

    return Metric(title, (ours,), compute, max_value=max_mib, unit=" MiB")


def format_number(value: float) -> str:
    """Formats `value` with three significant digits and no exponent."""
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def _format_seconds(run: Measurement) -> str:
    return f"{format_number(run.seconds)} s"


def _format_name_and_seconds(run: Measurement) -> str:
    return f"{run.command.name} {_format_seconds(run)}"


def _check_results_match(measurements: Sequence[Measurement]) -> None:
    comparable = [run for run in measurements if run.command.parse_output is not None]
    for run in comparable[1:]:
        if run.result != comparable[0].result:
            names = f"{comparable[0].command.name} and {run.command.name}"
            raise BenchError(f"the outputs of {names} differ")
