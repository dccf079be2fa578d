"""Runs millrace and its peers side by side, compares their outputs and prints Markdown tables.

Exits with 1 if a command fails or two outputs differ. A missed target is only reported.
"""

import argparse
import importlib
import os
import pkgutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from bench import programs, report, suites
from bench.metrics import Settings
from bench.runner import Runner, Suite


def discover_suites() -> Iterator[Suite]:
    for module_info in pkgutil.iter_modules(suites.__path__):
        module = importlib.import_module(f"{suites.__name__}.{module_info.name}")
        title = (module.__doc__ or module_info.name).partition("\n")[0].rstrip(".")
        yield Suite(module_info.name, title, module.CASES)


def select_suites(patterns: Sequence[str]) -> Iterator[Suite]:
    for suite in discover_suites():
        cases = {
            name: case
            for name, case in suite.cases.items()
            if any(p == suite.name or fnmatchcase(f"{suite.name}/{name}", p) for p in patterns)
        }
        if cases:
            yield replace(suite, cases=cases)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add(
        "cases",
        nargs="*",
        default=["*"],
        metavar="SUITE[/CASE]",
        help="default: all; may be a glob",
    )
    add("--list", action="store_true", help="list the cases and exit")
    add("--scale", type=float, default=1.0, help="size of the inputs, such as 0.1; default 1")
    add("--hadoop", action="store_true", help="add the slow peers that run on Hadoop")
    add("--prepare", action="store_true", help="build the corpora, peers and programs only")
    add("--search", action="store_true", help="search again for the peers' smallest memory limits")
    add(
        "--baseline",
        default=Settings.baseline,
        metavar="COMMIT|PATH",
        help="the commit to build, or the executable, for the suite baseline; default 0.2.0",
    )
    add("--avx2", action="store_true", help="disable AVX-512 in millrace and in the baseline")
    arguments = parser.parse_args()
    if not arguments.scale > 0:
        parser.error("--scale must be above 0")
    for pattern in arguments.cases:
        if not any(select_suites([pattern])):
            parser.error(f"no suite or case matches {pattern}; see --list")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    selected = list(select_suites(arguments.cases))
    settings = Settings(
        arguments.scale,
        arguments.hadoop,
        arguments.prepare,
        arguments.search,
        arguments.baseline,
        arguments.avx2,
    )
    if settings.avx2:
        os.environ["MILLRACE_SIMD"] = "avx2"
    if arguments.list:
        print(*(f"{suite.name}/{name}" for suite in selected for name in suite.cases), sep="\n")
        return 0
    if settings.prepare:
        for suite in selected:
            for case in suite.cases.values():
                list(case(settings))
        return 0

    runner = Runner(settings)
    report.print_machine(settings)
    for suite in selected:
        runner.run(suite)
    report.print_ranking(runner.corner_results)
    report.print_versions(programs.versions)
    return 1 if runner.failure_count else 0


if __name__ == "__main__":
    sys.exit(main())
