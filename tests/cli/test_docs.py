"""The commands in the manual run, its links resolve, and its layer order matches the code."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.pages import PAGES, ROOT, find_broken_links, get_expected_status, list_commands

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
def test_commands_run(millrace, tmp_path, page):
    shutil.copytree(ROOT / "examples/data", tmp_path / "examples/data")
    environment = {**os.environ, "PATH": f"{millrace.path.parent}:{os.environ['PATH']}"}
    for command in list_commands("temporary directory", [page]):
        result = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        assert result.returncode == get_expected_status(command), (command, result.stderr)
        _, is_shown, rest = page.read_text().partition(f"{command}\n```\n\n```\n")
        if is_shown:
            assert (result.stdout + result.stderr).decode() == rest.partition("```")[0]


def test_benchmark_commands_parse():
    """Running them would take hours, so each only lists the cases that it would run."""
    text = "\n".join(page.read_text() for page in PAGES)
    documented = [*list_commands("benchmark"), *re.findall(r"`(scripts/bench [^`]+)`", text)]
    argument_lists = {
        match.strip()
        for line in documented
        for match in re.findall(r"scripts/bench ([^>&]+)", line)
    }
    for arguments in argument_lists:
        subprocess.run(
            [sys.executable, "-m", "bench", "--list", *shlex.split(arguments)], cwd=ROOT, check=True
        )


@each_page
def test_commands_appear_only_in_sh_blocks(page):
    """Only `sh` blocks are run. A synopsis, with its [OPTIONS], is not a command."""
    for kind, block in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.DOTALL | re.M):
        commands = re.findall(r"^(?:\$|scripts/\w+|cmake|millrace \w+) [^[\n]*$", block, re.M)
        assert kind == "sh" or not commands


@each_page
def test_links_resolve(page):
    assert not find_broken_links(page)
