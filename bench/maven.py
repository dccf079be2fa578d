"""Runs Maven on the projects that inherit from bench/pom.xml."""

from pathlib import Path

from bench.cache import run_command

PARENT_POM = Path(__file__).resolve().parent / "pom.xml"


def run_maven(pom: Path, *arguments: str) -> None:
    """Runs the goals in `arguments` after `validate`, which checks the Maven and Java versions."""
    run_command("mvn", "--batch-mode", "--quiet", "--file", pom, "validate", *arguments)
