"""The jobs of examples/, in the tools that people would otherwise use for them.

DuckDB is omitted where it was clearly slower than ClickHouse.
"""

from pathlib import Path

from bench.command import BenchmarkCommand
from bench.directories import INPUT_LINK
from bench.peers import engines, word_count
from bench.programs import CORES, record_version


def make_sort_command(text: Path, memory: str) -> BenchmarkCommand:
    record_version("sort", "--version")
    command = ("env", "LC_ALL=C", "sort", f"-S{memory}", f"--parallel={CORES}", text)
    return BenchmarkCommand(f"sort -S{memory}", command)


def sort_lines(text: Path) -> list[BenchmarkCommand]:
    query = f"SELECT line FROM {engines.scan_lines_in_clickhouse(text)} ORDER BY line"
    return [make_sort_command(text, "8G"), _make_clickhouse_command(query)]


def build_inverted_index(text: Path) -> BenchmarkCommand:
    """Reads the files in INPUT_LINK, which together contain `text`."""
    return _make_clickhouse_command(
        f"SELECT arrayJoin({word_count.split_in_clickhouse(text)}) AS word, arrayStringConcat("
        f"arraySort(groupUniqArray(concat('{INPUT_LINK}/', _file))), ',') "
        f"FROM {engines.scan_lines_in_clickhouse(INPUT_LINK / '*')} GROUP BY word ORDER BY word"
    )


def compute_mean_word_length(text: Path) -> BenchmarkCommand:
    """Reads the files in INPUT_LINK, which together contain `text`."""
    return _make_clickhouse_command(
        f"SELECT concat('{INPUT_LINK}/', _file), sum(arraySum(arrayMap(length, "
        f"{word_count.split_in_clickhouse(text)} AS words))) / sum(length(words)) "
        f"FROM {engines.scan_lines_in_clickhouse(INPUT_LINK / '*')} GROUP BY _file ORDER BY _file"
    )


def sort_visits(visits: Path) -> BenchmarkCommand:
    columns = {"visitor": "String", "seconds": "Int64", "page": "String"}
    return _make_clickhouse_command(
        "SELECT visitor, arrayStringConcat(arraySort(groupArray((seconds, page))).2, ' > ') "
        f"FROM {_scan_file_in_clickhouse(visits, 'CustomSeparated', columns)} "
        "GROUP BY visitor ORDER BY visitor",
        "format_custom_field_delimiter = ' ', format_custom_escaping_rule = 'CSV'",
    )


def join_tables(names: Path, items: Path) -> list[BenchmarkCommand]:
    tables = (
        (names, {"id": "VARCHAR", "name": "VARCHAR"}),
        (items, {"id": "VARCHAR", "item": "VARCHAR"}),
    )
    query = "SELECT name, item FROM {1} AS items JOIN {0} AS names USING (id) ORDER BY id, item"
    return [
        engines.make_duckdb_command(
            engines.export_from_duckdb(
                query.format(*(_scan_tsv_in_duckdb(*table) for table in tables))
            )
        ),
        _make_clickhouse_command(
            query.format(
                *(_scan_file_in_clickhouse(path, "TSV", columns) for path, columns in tables)
            )
        ),
    ]


def segment_text(text: Path) -> list[BenchmarkCommand]:
    """The peers segment slightly differently, and rjieba keeps the punctuation."""
    program = (
        "import multiprocessing, rjieba, sys\n"
        "def cut(lines): return ' '.join(rjieba.cut(''.join(lines)))\n"
        f"with open(sys.argv[1]) as text, open('{engines.RESULT}', 'w') as result:\n"
        "    chunks = iter(lambda: text.readlines(1 << 16), [])\n"
        f"    pool = multiprocessing.get_context('fork').Pool({CORES})\n"
        "    result.writelines(pool.imap(cut, chunks))"
    )
    spaced = "arrayStringConcat(tokens(line, 'icu', 'zh'), ' ')"
    return [
        engines.make_python_command("rjieba", "rjieba", "-X", "utf8", "-c", program, text),
        _make_clickhouse_command(f"SELECT {spaced} FROM {engines.scan_lines_in_clickhouse(text)}"),
    ]


def _make_clickhouse_command(query: str, settings: str = "") -> BenchmarkCommand:
    return engines.make_clickhouse_command(engines.export_from_clickhouse(query, settings=settings))


def _scan_tsv_in_duckdb(path: Path, columns: dict[str, str]) -> str:
    return (
        f"read_csv({engines.quote_path(path)}, delim = '\t', columns = {columns}, "
        "quote = '', header = false, auto_detect = false)"
    )


def _scan_file_in_clickhouse(path: Path, row_format: str, columns: dict[str, str]) -> str:
    structure = ", ".join(f"{name} {kind}" for name, kind in columns.items())
    return f"file({engines.quote_path(path)}, {row_format}, '{structure}')"
