"""Runs suites: each command is measured once per suite, even if several metrics use it."""

import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from bench import report
from bench.cache import log_message
from bench.command import BenchError, BenchmarkCommand, Measurement, measure_command
from bench.metrics import Case, Metric, Result, Settings


@dataclass(frozen=True)
class Suite:
    name: str
    title: str
    cases: Mapping[str, Case]


class Runner:
    def __init__(self, settings: Settings) -> None:
        self.failure_count = 0
        self.corner_results: dict[tuple[str, str], list[tuple[Metric, Result]]] = {}
        self._settings = settings
        self._measured: dict[BenchmarkCommand, Measurement] = {}
        self._rows: dict[tuple[str, BenchmarkCommand], Measurement] = {}

    def run(self, suite: Suite) -> None:
        # Times from an earlier suite are not reused: the machine's speed may have drifted.
        self._measured, self._rows = {}, {}
        report.print_suite_header(suite.title)
        for name, case in suite.cases.items():
            try:
                for metric in case(self._settings):
                    self._evaluate(suite, name, metric)
            except Exception as error:  # A failing case must not abort the remaining cases.
                self.failure_count += 1
                report.print_failure(name, "", repr(error))
                traceback.print_exc()
        report.print_measurements((case, run) for (case, _), run in self._rows.items())

    def _evaluate(self, suite: Suite, case: str, metric: Metric) -> None:
        try:
            result = metric.evaluate(partial(self._measure, case))
        except BenchError as error:
            self.failure_count += 1
            report.print_failure(case, report.format_title(metric), str(error))
            log_message(f"{case}: {error}")
            return
        report.print_metric(case, metric, result)
        if metric.input_bytes:
            row = f"{suite.name}/{case}", metric.title
            self.corner_results.setdefault(row, []).append((metric, result))

    def _measure(self, case: str, command: BenchmarkCommand) -> Measurement:
        if command not in self._measured:
            self._measured[command] = measure_command(command)
        self._rows[case, command] = self._measured[command]
        return self._measured[command]
