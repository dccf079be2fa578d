"""Extracts the commands in the manual, and assigns each to the test that runs it."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])

# The first pattern that a command matches selects the environment that runs it.
ENVIRONMENT_PATTERNS = {
    "cluster shell": r"^\$ ",  # integration/test_hadoop.py
    "cluster": r"hdfs:/|--engine hadoop",
    "checkout": r"^(cmake |build/|scripts/run )",  # integration/test_installing.py
    "packages": r"^(scripts/package|sudo apt-get |mkdir .* tar )",
    "current test run": r"^scripts/test$",
    "benchmark": r"^scripts/bench ",  # cli/test_docs.py
    "temporary directory": r"",
}


def list_commands(environment: str, pages: list[Path] = PAGES) -> list[str]:
    """Returns the commands of the `sh` blocks in order. The whole manual must have at least one."""
    text = "".join(page.read_text() for page in pages)
    blocks = re.findall(r"^```sh\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    lines = "".join(blocks).replace("\\\n", "").splitlines()
    commands = [
        line for line in dict.fromkeys(lines) if line and _get_environment(line) == environment
    ]
    assert commands or pages != PAGES, environment
    return commands


def get_expected_status(command: str) -> int:
    """Every `screen` example has at least one hit."""
    return 1 if "millrace screen" in command else 0


def find_broken_links(page: Path) -> list[str]:
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    return [target for target in targets if not (page.parent / target).exists()]


def _get_environment(command: str) -> str:
    return next(
        name for name, pattern in ENVIRONMENT_PATTERNS.items() if re.search(pattern, command)
    )
