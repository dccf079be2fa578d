"""Texts in one script each, at any size."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from bench import corpora
from bench.cache import unpack_debian_package


def filter_by_script(script: str, source: Callable[[], Path], size: int) -> Path:
    """Returns the lines of `source` that contain a character in the regex class `script`."""
    path = source()

    def lines() -> Iterator[bytes]:
        with path.open(encoding="utf-8") as file:
            yield from (line.encode() for line in file if re.search(f"[{script}]", line))

    return corpora.resize(corpora.get_text_corpus(f"{path.stem}-translated.txt", lines), size)


def get_thai_messages() -> Path:
    def messages() -> Iterator[bytes]:
        for path in sorted(unpack_debian_package("libreoffice-l10n-th").rglob("*.mo")):
            strings = path.read_bytes().split(b"\0")
            yield from (string + b"\n" for string in strings if b"\xe0\xb8" in string)

    return corpora.get_text_corpus("libreoffice-th.txt", messages)


RUSSIAN = partial(filter_by_script, "а-я", partial(corpora.get_handbook, "ru-RU"))
JAPANESE = partial(filter_by_script, "ぁ-ヶ", partial(corpora.get_handbook, "ja-JP"))
CHINESE = partial(filter_by_script, "一-鿿", partial(corpora.get_handbook, "zh-CN"))
THAI = partial(filter_by_script, "ก-ฮ", get_thai_messages)
