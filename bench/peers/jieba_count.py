"""Chinese word count with a Counter. Arguments: jieba|rjieba INPUT OUTPUT PROCESSES."""

import importlib
import multiprocessing
import sys
from collections import Counter
from pathlib import Path

package, source, destination, processes = sys.argv[1:]
segmenter = importlib.import_module(package)
size = Path(source).stat().st_size


def count_shard(shard: int) -> Counter[str]:
    """Counts the lines that start in the byte range with index `shard`."""
    start, end = (size * index // int(processes) for index in (shard, shard + 1))
    counts: Counter[str] = Counter()
    with open(source, "rb") as file:
        if start > 0:
            file.seek(start - 1)
            file.readline()
        while file.tell() < end:
            chunk = file.read(min(1 << 16, end - file.tell()) - 1) + file.readline()
            counts.update(segmenter.cut(chunk.decode()))
    return counts


with multiprocessing.get_context("fork").Pool(int(processes)) as pool:
    total, *others = pool.map(count_shard, range(int(processes)))
for other in others:
    total.update(other)
rows = (f"{word}\t{n}\n" for word, n in sorted(total.items()) if any(map(str.isalnum, word)))
Path(destination).write_text("".join(rows), "utf-8")
