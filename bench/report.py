"""Prints Markdown to standard output, flushing each row as it is measured."""

import os
import platform
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from bench.command import Measurement
from bench.corpora import GB, KB, MB
from bench.metrics import MIB, Metric, Result, Settings, format_number
from bench.programs import CORES


def print_machine(settings: Settings) -> None:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    _print_line(
        f"{CORES} cores of {model[1] if model else platform.machine()}, "
        f"{memory:.0f} GiB of memory, {platform.freedesktop_os_release()['PRETTY_NAME']}."
    )
    if settings.avx2:
        _print_line("AVX-512 is disabled in millrace and in the baseline.")
    if settings.scale != 1:
        _print_line(
            f"Inputs are {settings.scale:g} times their full size; targets are for the full size."
        )


def print_suite_header(title: str) -> None:
    _print_line(f"\n## {title}\n")
    _print_header("Case", "Metric", "Ours", "Against", "Result", "Target", "Verdict")


def print_metric(case: str, metric: Metric, result: Result) -> None:
    verdict = {True: "met", False: "**missed**", None: ""}[metric.meets_target(result.value)]
    value = format_number(result.value) + metric.unit
    _print_row(
        case,
        format_title(metric),
        result.ours,
        result.theirs,
        value,
        _format_target(metric),
        verdict,
    )


def print_failure(case: str, title: str, reason: str) -> None:
    _print_row(case, title, "", "", reason.partition("\n")[0][:100], "", "**failed**")


def print_measurements(rows: Iterable[tuple[str, Measurement]]) -> None:
    _print_line("")
    _print_header("Case", "Command", "Wall, s", "CPU, s", "Peak, MiB", "Runs")
    for case, run in rows:
        times = format_number(run.seconds), f"{run.cpu_seconds:.2f}"
        _print_row(
            case, run.command.name, *times, f"{run.peak_bytes / MIB:.0f}", str(run.run_count)
        )


def print_ranking(corners: Mapping[tuple[str, str], Sequence[tuple[Metric, Result]]]) -> None:
    """Prints the metrics measured at three sizes, sorted by their value at the largest size."""
    rows = [(*key, sizes) for key, sizes in corners.items() if len(sizes) == 3]
    if not rows:
        return
    _print_line("\n## Every feature, slowest first\n")
    _print_header("Case", "Metric", "10 KB", "10 MB", "Large", "Its size", "Ours", "Best peer")
    for case, title, sizes in sorted(rows, key=lambda row: row[2][-1][1].value):
        largest, times = sizes[-1]
        size = _format_size(largest.input_bytes or 0)
        _print_row(
            case, title, *(_format_value(*each) for each in sizes), size, times.ours, times.theirs
        )


def print_versions(names: Iterable[str]) -> None:
    _print_line(f"\nVersions: {'; '.join(sorted(names, key=str.lower))}.")


def format_title(metric: Metric) -> str:
    return (
        f"{metric.title}, {_format_size(metric.input_bytes)}"
        if metric.input_bytes
        else metric.title
    )


def _format_value(metric: Metric, result: Result) -> str:
    value = format_number(result.value) + metric.unit
    return f"**{value}**" if metric.meets_target(result.value) is False else value


def _format_size(size: int) -> str:
    unit, name = (GB, "GB") if size >= GB else (MB, "MB") if size >= MB else (KB, "KB")
    return f"{size / unit:g} {name}"


def _format_target(metric: Metric) -> str:
    if metric.min_value is not None:
        return f"≥ {metric.min_value:g}{metric.unit}"
    if metric.max_value is not None:
        return f"≤ {metric.max_value:g}{metric.unit}"
    return ""


def _print_header(*names: str) -> None:
    _print_row(*names)
    _print_line("|---" * len(names) + "|")


def _print_row(*cells: str) -> None:
    _print_line("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")


def _print_line(text: str) -> None:
    print(text, flush=True)
