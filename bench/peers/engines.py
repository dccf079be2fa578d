"""Peers from PyPI, as pinned in pyproject.toml. Each writes its result to the file RESULT."""

import sys
from pathlib import Path

from bench.command import BenchmarkCommand
from bench.programs import record_version

RESULT = "result"


def make_python_command(name: str, package: str, *arguments: str | Path) -> BenchmarkCommand:
    """`arguments` name a Python script or a `-c` program that uses `package`."""
    # The import also brings the package's files into the page cache.
    probe = f"import {package}, importlib.metadata as m; print('{package}', m.version('{package}'))"
    record_version(sys.executable, "-c", probe)
    return BenchmarkCommand(name, (sys.executable, *arguments), output=RESULT)


def make_duckdb_command(statements: str, name: str = "DuckDB") -> BenchmarkCommand:
    program = "import duckdb, sys; duckdb.execute(sys.argv[1])"
    return make_python_command(name, "duckdb", "-c", program, statements)


def scan_lines_in_duckdb(text: Path) -> str:
    """A table with the column `line`: the parallel CSV reader, with a delimiter that never occurs.

    Its buffers are smaller than by default, which lets both cores share a small file.
    """
    return (
        f"read_csv({quote_path(text)}, columns = {{'line': 'VARCHAR'}}, delim = '\U0010ffff', "
        "quote = '', escape = '', new_line = '\\n', header = false, auto_detect = false, "
        "strict_mode = false, buffer_size = 2000000, max_line_size = 400000)"
    )


def scan_table_in_duckdb(records: Path, parallel: bool = True) -> str:
    """A CSV or TSV file with the columns `id` and `text`."""
    separator = "\t" if records.suffix == ".tsv" else ","
    return (
        f"read_csv({quote_path(records)}, columns = {{'id': 'BIGINT', 'text': 'VARCHAR'}}, "
        f"delim = '{separator}', header = true, auto_detect = false, parallel = {parallel}, "
        """quote = '"', escape = '"', buffer_size = 2000000, max_line_size = 400000)"""
    )


def export_from_duckdb(query: str) -> str:
    options = "FORMAT csv, DELIMITER '\t', QUOTE '', ESCAPE '', HEADER false"
    return f"COPY ({query}) TO '{RESULT}' ({options})"


def make_clickhouse_command(statements: str, name: str = "ClickHouse") -> BenchmarkCommand:
    program = "import chdb, sys; chdb.query(sys.argv[1])"
    return make_python_command(name, "chdb", "-c", program, statements)


def scan_lines_in_clickhouse(text: Path) -> str:
    """A table with the column `line`."""
    return f"file({quote_path(text)}, LineAsString)"


def export_from_clickhouse(
    query: str, row_format: str = "TabSeparatedRaw", settings: str = ""
) -> str:
    # Line splitting is too cheap to gain from parallel parsing.
    settings = ", ".join(filter(None, ["input_format_parallel_parsing = 0", settings]))
    return f"{query} INTO OUTFILE '{RESULT}' SETTINGS {settings} FORMAT {row_format}"


def quote_path(path: Path) -> str:
    """Returns `path` as an SQL string literal."""
    return "'" + str(path).replace("'", "''") + "'"
