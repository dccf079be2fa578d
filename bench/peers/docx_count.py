"""Word count of .docx files with python-docx and a Counter. Arguments: INPUT OUTPUT PROCESSES."""

import multiprocessing
import sys
from collections import Counter
from pathlib import Path

import docx

source, destination, processes = sys.argv[1:]
paths = sorted(Path(source).rglob("*.docx"))


def count_shard(shard: int) -> Counter[bytes]:
    counts: Counter[bytes] = Counter()
    for path in paths[shard :: int(processes)]:
        for paragraph in docx.Document(str(path)).paragraphs:
            counts.update(paragraph.text.encode().split())
    return counts


with multiprocessing.get_context("fork").Pool(int(processes)) as pool:
    total, *others = pool.map(count_shard, range(int(processes)))
for other in others:
    total.update(other)
Path(destination).write_bytes(b"".join(b"%s\t%d\n" % row for row in sorted(total.items())))
