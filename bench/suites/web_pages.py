"""Counting the words of HTML pages."""

import shutil
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from bench import corpora
from bench.cache import unpack_debian_package
from bench.metrics import Case, Metric, Settings, compare_time
from bench.peers import engines
from bench.programs import CORES, ROOT, make_millrace_command

PAGE_PATTERNS = {
    "debian-handbook": ("**/en-US/*.html", "**/zh-CN/*.html", "**/zh-TW/*.html"),
    "debian-reference-en": ("**/*.html",),
    "debian-reference-zh-cn": ("**/*.html",),
    "postgresql-doc-15": ("**/*.html",),
    "python3.11-doc": ("**/*.html",),
}


def get_pages(page_count: int) -> Path:
    """Debian's documentation in English and Chinese, 2,100 pages of 75 MB, repeated as needed."""

    def write(directory: Path) -> None:
        pages = [
            page
            for package, patterns in PAGE_PATTERNS.items()
            for pattern in patterns
            for page in sorted(unpack_debian_package(package).glob(pattern))
            if not page.is_symlink()
        ]
        directory.mkdir()
        for index, page in enumerate(islice(cycle(pages), page_count)):
            shutil.copyfile(page, directory / f"{index}.html")

    return corpora.get_corpus(f"pages-{page_count}", write)


def bench_html(settings: Settings) -> Iterator[Metric]:
    pages = get_pages(settings.size(10_000))
    ours = make_millrace_command("count", pages)
    script = ROOT / "bench/peers/html_text.py"
    peer = engines.make_python_command(
        "selectolax", "selectolax", script, pages, engines.RESULT, str(CORES)
    )
    raw = make_millrace_command("count", "--input-format", "text", pages, name="raw text")
    yield compare_time(
        "Time against extracting the text alone", ours, peer, max_value=1 / 3, same_output=False
    )
    yield compare_time(
        "Time against our count of the raw files", ours, raw, max_value=1.5, same_output=False
    )


CASES: dict[str, Case] = {"html": bench_html}
