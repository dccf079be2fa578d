"""Word counts in each engine, in the fastest form found with output identical to millrace's.

Splitting at one character beats a regular expression in all three. As their users would, they look
only for the separators that the input contains, and filter after counting.
"""

import mmap
from functools import cache
from pathlib import Path

from bench.command import BenchmarkCommand
from bench.peers import engines
from bench.peers.engines import RESULT

BY_COUNT = "n DESC, word"


def count_with_duckdb(text: Path, *, top: int = 0, memory_mb: int = 0) -> BenchmarkCommand:
    statement = engines.export_from_duckdb(build_duckdb_query(text, order=_build_order_clause(top)))
    if not memory_mb:
        return engines.make_duckdb_command(statement)
    limit = f"SET memory_limit = '{memory_mb}MB'; "
    return engines.make_duckdb_command(limit + statement, f"DuckDB in {memory_mb} MB")


def build_duckdb_query(
    text: Path, words: str = "", having: str = "true", order: str = "word", lines: str = ""
) -> str:
    """Rows of `word` and `n`. `words` splits `line` into a list, by default at whitespace.

    `lines` is a table with that column, for a text that is stored in another format.
    """
    return (
        f"SELECT word, count(*) AS n FROM (SELECT unnest({words or split_in_duckdb(text)}) AS word "
        f"FROM {lines or engines.scan_lines_in_duckdb(text)}) WHERE word <> '' "
        f"GROUP BY word HAVING {having} ORDER BY {order}"
    )


def split_in_duckdb(text: Path) -> str:
    """An expression that splits the column `line` into a list of words."""
    line = "line"
    for separator in _find_other_separators(text):
        line = f"replace({line}, chr({ord(separator)}), ' ')"
    return f"string_split({line}, ' ')"


def count_with_polars(text: Path, records: Path | None = None, field: str = "") -> BenchmarkCommand:
    """Reads `records`, which contain `text`, or by default `text` itself."""
    script = Path(__file__).with_name("polars_count.py")
    return engines.make_python_command(
        "Polars", "polars", script, records or text, RESULT, _find_other_separators(text), field
    )


def count_with_clickhouse(text: Path, *, top: int = 0) -> BenchmarkCommand:
    return engines.make_clickhouse_command(
        engines.export_from_clickhouse(build_clickhouse_query(text, order=_build_order_clause(top)))
    )


def build_clickhouse_query(
    text: Path, words: str = "", having: str = "1", order: str = "word", lines: str = ""
) -> str:
    """Like `build_duckdb_query`, but `having` must drop any empty words."""
    return (
        f"SELECT arrayJoin({words or split_in_clickhouse(text)}) AS word, count() AS n "
        f"FROM {lines or engines.scan_lines_in_clickhouse(text)} "
        f"GROUP BY word HAVING {having} ORDER BY {order}"
    )


def split_in_clickhouse(text: Path, line: str = "line", *, has_line_ends: bool = False) -> str:
    # splitByWhitespace is the quickest, but it also splits at a vertical tab.
    if not _contains_character(text, "\v"):
        return f"splitByWhitespace({line})"
    separators = [" ", "\t", "\r", "\f", *(["\n"] if has_line_ends else [])]
    return f"tokens({line}, 'splitByString', {separators})"


def count_with_jieba(package: str, text: Path, processes: int) -> BenchmarkCommand:
    """Chinese words, by the package jieba or rjieba. They differ slightly from millrace's."""
    script = Path(__file__).with_name("jieba_count.py")
    return engines.make_python_command(
        package, package, script, package, text, RESULT, str(processes)
    )


def _build_order_clause(top: int) -> str:
    return f"{BY_COUNT} LIMIT {top}" if top else "word"


def _find_other_separators(text: Path) -> str:
    return "".join(separator for separator in "\t\r\f" if _contains_character(text, separator))


@cache
def _contains_character(text: Path, character: str) -> bool:
    with text.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as content:
        return content.find(character.encode()) >= 0
