"""A cache, outside the checkout, of files that are slow to build."""

import fcntl
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "millrace"


def log_message(message: str) -> None:
    """Logs progress to standard error, because standard output carries the tables."""
    print(f"bench: {message}", file=sys.stderr, flush=True)


def run_command(*command: str | Path, cwd: Path | None = None) -> None:
    """Runs a preparation step, and shows its output only if it fails."""
    result = subprocess.run(
        command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    if result.returncode != 0:
        sys.stderr.buffer.write(result.stdout)
    result.check_returncode()


def get_cached_path(name: str, build: Callable[[Path], object]) -> Path:
    """Returns CACHE/name, first calling `build` to write that file or directory if it is missing.

    `build` writes to a staging path that is then renamed, so an interrupted run leaves no entry.
    """
    path = CACHE / name
    staging = CACHE / "staging" / name
    staging.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{staging}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            log_message(f"building {path}")
            shutil.rmtree(staging, ignore_errors=True)
            staging.mkdir()
            build(staging / path.name)
            path.parent.mkdir(parents=True, exist_ok=True)
            (staging / path.name).rename(path)
            shutil.rmtree(staging)
    return path


def unpack_debian_package(name: str) -> Path:
    """Returns the directory into which the package `name` is unpacked, without installing it."""

    def unpack(directory: Path) -> None:
        run_command("apt-get", "download", name, cwd=directory.parent)
        run_command("dpkg-deb", "--extract", *directory.parent.glob("*.deb"), directory)

    return get_cached_path(f"debian/{name}", unpack)
