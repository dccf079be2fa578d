"""An earlier build of millrace, to which the current one is compared."""

import re
import shutil
import subprocess
from dataclasses import replace
from functools import cache
from pathlib import Path

from bench.cache import get_cached_path, run_command
from bench.command import BenchError, BenchmarkCommand, digest
from bench.metrics import Settings
from bench.programs import BUILD, ROOT, versions


def make_baseline_command(ours: BenchmarkCommand, settings: Settings) -> BenchmarkCommand:
    """Returns the millrace command `ours` with the baseline as its program."""
    prefix = ("env", f"LD_PRELOAD={_build_avx2_library()}") if settings.avx2 else ()
    program = _get_program(settings.baseline)
    return replace(ours, name="baseline", argv=(*prefix, program, *ours.argv[1:]))


@cache
def _get_program(baseline: str) -> Path:
    """`baseline` is the path of an executable, or a commit to build."""
    versions.add(f"baseline {baseline}")
    if Path(baseline).is_file():
        return Path(baseline).resolve()
    parse = ("git", "-C", ROOT, "rev-parse", "--verify", "--quiet", f"{baseline}^{{commit}}")
    commit = subprocess.run(parse, stdout=subprocess.PIPE, text=True).stdout.strip()
    if not commit:
        raise BenchError(f"--baseline {baseline} is neither a file nor a commit of this repository")
    compiler = _get_compiler()
    version = subprocess.check_output((compiler, "-dumpversion"), text=True).strip()
    name = f"baseline/{commit[:12]}-{Path(compiler).name}-{version}"
    return get_cached_path(name, lambda path: _build_commit(commit, path)) / "millrace"


def _get_compiler() -> str:
    match = re.search(r"^CMAKE_CXX_COMPILER:\w+=(.+)", (BUILD / "CMakeCache.txt").read_text(), re.M)
    if not match:
        raise BenchError(f"{BUILD}/CMakeCache.txt has no CMAKE_CXX_COMPILER; delete that directory")
    return match[1]


def _build_commit(commit: str, directory: Path) -> None:
    """Writes the executable and its library to `directory`, which can then be moved."""
    archive, source, build = (directory.with_name(name) for name in ("source.tar", "in", "out"))
    run_command("git", "-C", ROOT, "archive", f"--output={archive}", commit)
    shutil.unpack_archive(archive, source)
    options = (
        f"-DCMAKE_CXX_COMPILER={_get_compiler()}",
        "-DCMAKE_BUILD_TYPE=Release",
        "-DCMAKE_BUILD_RPATH_USE_ORIGIN=ON",
    )
    run_command("cmake", "-S", source, "-B", build, "-G", "Ninja", *options)
    run_command("cmake", "--build", build, "--target", "millrace_cli")
    (directory / "src").mkdir(parents=True)
    for file in (build / "millrace", *build.glob("src/libmillrace.so*")):
        shutil.copy(file, directory / file.relative_to(build), follow_symlinks=False)


def _build_avx2_library() -> Path:
    source = Path(__file__).with_name("disable_avx512.cpp")

    def build(path: Path) -> None:
        run_command(_get_compiler(), "-shared", "-fPIC", source, "-o", path, "-lhwy")

    return get_cached_path(f"disable-avx512-{digest([source])[:8]}.so", build)
