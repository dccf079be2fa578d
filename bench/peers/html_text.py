"""Extracts the text of HTML files with selectolax. Arguments: DIRECTORY OUTPUT PROCESSES."""

import multiprocessing
import sys
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

directory, destination, processes = sys.argv[1:]


def measure_text(page: Path) -> int:
    tree = LexborHTMLParser(page.read_bytes())
    tree.strip_tags(["script", "style"])
    return len(tree.root.text()) if tree.root else 0


with multiprocessing.get_context("fork").Pool(int(processes)) as pool:
    sizes = pool.map(measure_text, list(Path(directory).rglob("*.html")), chunksize=16)
Path(destination).write_text(f"{sum(sizes)}\n")
