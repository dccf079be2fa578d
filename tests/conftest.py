"""Runs the built programs in a temporary directory, as a user would."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("MILLRACE_BUILD", ROOT / "build" / "release"))


class Program:
    def __init__(self, path, directory):
        self.path = path
        self.directory = directory

    def command(self, *args):
        return [str(self.path), *map(os.fsdecode, args)]

    def __call__(self, *args, stdin=b"", status=0, **options):
        """Runs it and checks the exit status. The result's stdout is bytes, its stderr text."""
        options.setdefault("stdout", subprocess.PIPE)
        result = subprocess.run(
            self.command(*args),
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            stderr=subprocess.PIPE,
            cwd=self.directory,
            timeout=300,
            check=False,
            **options,
        )
        result.stderr = result.stderr.decode()
        assert result.returncode == status, result.stderr
        return result

    def text(self, *args, **options):
        return self(*args, **options).stdout.decode()

    def rows(self, *args, **options):
        """Its `name TAB count` lines, as a dict."""
        lines = self.text(*args, **options).split("\n")[:-1]
        return {name: int(count) for name, count in (line.rsplit("\t", 1) for line in lines)}

    def error(self, *args, **options):
        """The message of a run that must fail, having printed no results."""
        result = self(*args, status=2, **options)
        assert not result.stdout
        return result.stderr

    def counters(self, *args, **options):
        lines = self(*args, "--stats", **options).stderr.split("Counters:\n")[1].splitlines()
        pairs = (line.strip().rsplit("=", 1) for line in lines if line.startswith("  "))
        return {name: int(value) for name, value in pairs}

    def start(self, *args, **options):
        return subprocess.Popen(self.command(*args), cwd=self.directory, **options)


@pytest.fixture
def millrace(tmp_path):
    return Program(BUILD / "millrace", tmp_path)


@pytest.fixture
def example(tmp_path):
    return lambda name: Program(BUILD / "examples" / name, tmp_path)


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a file in the temporary directory, and returns its path."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def sanitized():
    """Sanitizers use memory and descriptors of their own, so limits cannot be judged under them."""
    return bool(os.environ.get("MILLRACE_SANITIZE"))


def golden_results(case):
    """The output directory's files and the counters that a case in cases/hadoop calls for."""
    hadoop = {part.name: part.read_bytes() for part in (case / "expected").iterdir()}
    # The empty string is not a word here. It sorts first, so it can only be a part's first row.
    parts = {
        name: rows.partition(b"\n")[2] if rows[:1] == b"\t" and rows[1:2].isdigit() else rows
        for name, rows in hadoop.items()
    }
    counters = json.loads((case / "counters.json").read_text())
    names = counters if parts == hadoop else ["Map input records"]
    return {**parts, "_SUCCESS": b""}, {name: counters[name] for name in names}


def wait_until(condition, description="a condition", timeout_seconds=240):
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        assert time.monotonic() < deadline, f"timed out waiting for {description}"
        time.sleep(0.02)


def pytest_configure():
    # In the background or under nohup these are ignored, and programs would inherit that.
    for ignored in (signal.SIGINT, signal.SIGHUP):
        if signal.getsignal(ignored) == signal.SIG_IGN:
            signal.signal(ignored, lambda *_: None)


def pytest_generate_tests(metafunc):
    if "hadoop_case" in metafunc.fixturenames:
        cases = sorted((ROOT / "tests" / "cases" / "hadoop").iterdir())
        metafunc.parametrize("hadoop_case", cases, ids=lambda case: case.name)
    for command in ("count", "screen"):
        if f"{command}_case" in metafunc.fixturenames:
            cases = json.loads((ROOT / "tests" / "cases" / "text.json").read_text())
            cases = [case for case in cases if case["args"][0] == command]
            metafunc.parametrize(f"{command}_case", cases, ids=lambda case: case["id"])
