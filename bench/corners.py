"""Shared by the corner-case suites: held-out texts, not used for tuning, at three sizes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench import corpora
from bench.cache import run_command
from bench.command import BenchmarkCommand
from bench.corpora import GB, KB, MB
from bench.metrics import Case, Metric, Settings, compare_speed
from bench.peers import engines
from bench.programs import make_shell_command

# Returns a text of approximately the given size in bytes.
TextFactory = Callable[[int], Path]


def generate_text(name: str, line: str, line_bytes: int, size: int) -> Path:
    """`line` is an SQL expression over the line index `i` and its hash `h`."""
    rows = f"SELECT range AS i, hash(range) AS h FROM range({size // line_bytes})"

    def write(path: Path) -> None:
        query = engines.export_from_duckdb(f"SELECT {line} FROM ({rows})")
        run_command(*engines.make_duckdb_command(query).argv, cwd=path.parent)
        path.with_name(engines.RESULT).rename(path)

    return corpora.get_corpus(f"{name}-{size / MB:g}MB.txt", write)


_LOG_LINE = """printf('10.%d.%d.%d - - [02/Jan/2027:%02d:%02d:%02d +0800] ' ||
    '"GET /articles/%d?ref=%x HTTP/1.1" %d %d "-" "Mozilla/5.0 (X11; Linux x86_64)"',
    h % 4, h // 4 % 256, h // 1024 % 256, i // 360000 % 24, i // 6000 % 60, i // 100 % 60,
    (h >> 20) % 1000 * ((h >> 30) % 100) // 10, (h >> 40) % 16, 200 + (h >> 44) % 3 * 102,
    (h >> 48) % 50000)"""

_URL = """printf('https://static.example.org/assets/v2/releases/2027/articles/' ||
    'images/thumbnails/%d/%x.webp', h % 100, (h >> 8) % 20000)"""

TEXTS: dict[str, TextFactory] = {
    "linux-doc": lambda size: corpora.resize(corpora.get_linux_doc(), size),
    "handbook-translations": lambda size: corpora.resize(corpora.get_handbook(), size),
    "web-logs": partial(generate_text, "web-logs", _LOG_LINE, 125),
    "urls": partial(generate_text, "urls", _URL, 91),
    "sorted": partial(generate_text, "sorted", "printf('order-%019d', i // 2)", 26),
    "all-distinct": partial(generate_text, "all-distinct", "md5(i::VARCHAR)", 33),
}


def compare_with_best_peer(
    title: str, ours: BenchmarkCommand, *peers: BenchmarkCommand, same_output: bool = True
) -> Metric:
    """Returns the speedup of `ours` over the fastest of `peers`."""
    return compare_speed(title, ours, *peers, min_value=2, same_output=same_output)


def pipe_input(ours: BenchmarkCommand, text: Path) -> BenchmarkCommand:
    """Returns the same command, reading `text` from standard input instead of by path."""
    command = (part for part in ours.argv if part != text)
    piped = make_shell_command(f"{ours.name} on a pipe", 'cat "$1" | "${@:2}"', text, *command)
    return replace(ours, name=piped.name, argv=piped.argv)


def repeat_at_each_size(metrics: Callable[[int], Iterator[Metric]], max_size: int = GB) -> Case:
    """Returns a case that yields the metrics for inputs of 10 KB, 10 MB and `max_size` bytes."""

    def case(settings: Settings) -> Iterator[Metric]:
        for size in (10 * KB, 10 * MB, settings.size(max_size)):
            for metric in metrics(size):
                yield replace(metric, input_bytes=size)

    return case
