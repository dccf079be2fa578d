"""Counting words in Word documents."""

import io
import sys
import zipfile
from collections.abc import Iterator
from itertools import batched, islice
from pathlib import Path
from xml.sax.saxutils import escape

from bench import conversions, corpora
from bench.command import BenchmarkCommand
from bench.corpora import KB
from bench.metrics import Case, Metric, Settings, compare_speed
from bench.peers import engines
from bench.programs import CORES, ROOT, make_millrace_command, record_version

_MAIN_PART = "word/document.xml"
_ARTICLE_SIZE = 5 * KB


def format_paragraphs(article: str) -> str:
    """Makes a paragraph of every 400 characters, in 5 runs that may divide words, as edits do."""
    text = " ".join(filter(str.isprintable, article.split()))
    runs = (
        f"<w:r><w:rPr>{'<w:b/>' * (index % 2)}</w:rPr>"
        f'<w:t xml:space="preserve">{escape(text[offset : offset + 80])}</w:t></w:r>'
        for index, offset in enumerate(range(0, len(text), 80))
    )
    return "".join(f"<w:p>{''.join(group)}</w:p>" for group in batched(runs, 5, strict=False))


def write_documents(file_count: int) -> Path:
    """Each file is python-docx's default template with an article of the dictionary as its body."""

    def write(directory: Path) -> None:
        import docx  # Only the benchmark's environment has it.

        saved, template = io.BytesIO(), io.BytesIO()
        docx.Document().save(saved)
        with zipfile.ZipFile(saved) as source, zipfile.ZipFile(template, "w") as target:
            main_part = source.read(_MAIN_PART).decode()
            for member in source.infolist():
                if member.filename != _MAIN_PART:
                    target.writestr(member, source.read(member))
        directory.mkdir()
        text = corpora.resize(corpora.get_gcide(), file_count * 6 * KB)
        articles = islice(conversions.read_articles(text, _ARTICLE_SIZE), file_count)
        for index, article in enumerate(articles):
            path = directory / f"{index:05}.docx"
            path.write_bytes(template.getvalue())
            with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as package:
                body = f"<w:body>{format_paragraphs(article)}"
                package.writestr(_MAIN_PART, main_part.replace("<w:body>", body))

    return corpora.get_corpus(f"docx-{file_count}", write)


def bench_docx(settings: Settings) -> Iterator[Metric]:
    directory = write_documents(settings.size(10_000))
    script = ROOT / "bench/peers/docx_count.py"
    # The package's name differs from its module's, which `make_python_command` does not allow.
    record_version(sys.executable, "-c", "import docx; print('python-docx', docx.__version__)")
    argv = sys.executable, script, directory, engines.RESULT, str(CORES)
    peer = BenchmarkCommand("python-docx", argv, output=engines.RESULT)
    ours = make_millrace_command("count", directory)
    yield compare_speed("Speed against python-docx with a Counter", ours, peer, min_value=20)


CASES: dict[str, Case] = {"docx": bench_docx}
