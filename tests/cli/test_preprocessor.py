"""--pre reads a file through a command."""

import gzip
import io
import shlex
import signal
import subprocess
import zipfile
from pathlib import Path

import pytest

from tests.conftest import wait_until

SCREEN = ("screen", "--terms", "terms.txt", "--by", "document")


@pytest.fixture(autouse=True)
def terms(write):
    write("terms.txt", "zorp")


def make_pdf(text):
    page = f"BT /F1 12 Tf 72 720 Td <{text.encode().hex()}> Tj ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R"
        "/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        f"<</Length {len(page)}>>\nstream\n{page}\nendstream",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{table}trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"


def test_the_recipe_in_the_refusal_reads_a_pdf(millrace, write):
    write("in/a.pdf", make_pdf("a zorp b"))
    write("in/b.txt", "zorp zorp")
    advice = millrace.error(*SCREEN, "in").split("to read it, set ")[1].split(";")[0]
    options = shlex.split(advice.replace(" and ", " "))
    assert millrace.rows(*SCREEN, "in", *options, status=1) == {"in/a.pdf": 1, "in/b.txt": 2}
    write("in/scan.pdf", make_pdf(""))
    assert "printed no text for in/scan.pdf" in millrace.error(*SCREEN, "in", *options)


def test_the_command_gets_the_path_and_the_content(millrace, write):
    write("my script", '#!/bin/sh\necho "$1"; gzip -d').chmod(0o755)
    size = write("a.gz", gzip.compress(b"zorp")).stat().st_size
    assert millrace.rows("count", "a.gz", "--pre", "./my script") == {"a.gz": 1, "zorp": 1}
    assert millrace.counters("count", "a.gz", "--pre", "gzip -dc")["Bytes Read"] == size


def test_the_output_is_text_unless_a_format_is_named(millrace, write):
    write("a.json", '{"a":"b"}')
    assert millrace.rows("count", "a.json", "--pre", "cat") == {'{"a":"b"}': 1}
    assert millrace.rows("count", "a.json", "--pre", "cat", "--input-format", "jsonl") == {"b": 1}


@pytest.mark.parametrize("command", ["cat", 'cat "$1"'])
def test_file_names_are_not_interpreted(millrace, write, tmp_path, command):
    names = ["--help", "a; touch created", "$(touch created)", "'\"`touch created`\n"]
    for name in names:
        write(name, "zorp")
    assert millrace.rows("count", "--pre", command, "--", *names) == {"zorp": len(names)}
    assert not (tmp_path / "created").exists()


def test_a_failure_fails_the_job_with_the_tail_of_standard_error(millrace, write):
    command = 'cat "$1"; seq 200000 >&2; echo the cause >&2; exit 3'
    message = millrace.error("count", write("a.txt", "a\n" * 200_000).name, "--pre", command)
    assert "--pre failed on a.txt with exit status 3" in message
    assert message.endswith("200000 the cause\n")
    assert len(message) < 2000
    assert "not found" in millrace.error("count", "a.txt", "--pre", "no-such-command")


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except FileNotFoundError, ProcessLookupError:
        return False


def test_no_child_outlives_an_interrupt(millrace, write):
    pid_file = write("pids", "")
    command = 'trap "" TERM INT; sleep 300 & echo $$ $! > pids; wait; : "$1"'
    process = millrace.start("count", write("a", "a"), "--pre", command, stderr=subprocess.DEVNULL)
    wait_until(lambda: pid_file.read_text().endswith("\n"), "the command's start")
    process.send_signal(signal.SIGINT)
    assert process.wait() == -signal.SIGINT
    wait_until(lambda: not any(map(is_running, pid_file.read_text().split())), "its end", 60)


def test_what_cannot_be_preprocessed_is_refused(millrace, write):
    write("a.txt", "zorp")
    assert "--mask cannot" in millrace.error(*SCREEN, "a.txt", "--pre", "cat", "--mask", "out")
    assert "--pre needs a file" in millrace.error("count", "--pre", "cat", stdin="a")
    assert "with --pre" in millrace.error("count", "a.txt", "--pre-glob", "*")
    assert "run locally" in millrace.error("count", "a.txt", "--pre", "cat", "--engine", "hadoop")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("b.pdf", "zorp")
    write("a.zip", buffer.getvalue())
    message = millrace.error("count", "a.zip", "--pre", "cat", "--pre-glob", "*.pdf")
    assert "a.zip!/b.pdf is a member" in message
