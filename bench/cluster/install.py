"""Builds a Hadoop installation from Maven's jars."""

import hashlib
import os
import shutil
import textwrap
import zipfile
from pathlib import Path

from bench.cache import get_cached_path, run_command
from bench.maven import PARENT_POM, run_maven

SOURCE_DIRECTORY = Path(__file__).resolve().parent

JAVA_HOME = Path(
    os.environ.get("JAVA_HOME") or Path(shutil.which("javac") or "").resolve().parent.parent
)
JAVA = JAVA_HOME / "bin/java"


def get_installation() -> Path:
    """Returns a directory with daemons.jar, and hadoop.jar for clients and tasks."""
    # Only the JDK that wrote a class data archive can read it.
    inputs = (
        PARENT_POM,
        SOURCE_DIRECTORY / "pom.xml",
        SOURCE_DIRECTORY / "Daemons.java",
        JAVA_HOME / "release",
    )
    key = hashlib.sha256(b"".join(path.read_bytes() for path in inputs)).hexdigest()
    return get_cached_path(f"cluster/{key[:12]}", _install)


def get_class_archive() -> Path:
    """Returns the path of the class data archive that `archive_classes` writes."""
    return get_installation() / "hadoop.jsa"


def archive_classes(class_list: Path) -> None:
    """Archives the classes in `class_list`, which halves the start-up time of later JVMs."""
    temporary_path = get_class_archive().with_suffix(f".{os.getpid()}")
    options = (f"-XX:SharedClassListFile={class_list}", f"-XX:SharedArchiveFile={temporary_path}")
    run_command(JAVA, "-Xshare:dump", *options, "-cp", get_installation() / "hadoop.jar")
    temporary_path.rename(get_class_archive())


def _install(directory: Path) -> None:
    directory.mkdir()
    class_path_file = directory.parent / "jars"
    run_maven(
        SOURCE_DIRECTORY / "pom.xml",
        "dependency:build-classpath",
        f"-Dmdep.outputFile={class_path_file}",
    )
    jars = [Path(jar) for jar in class_path_file.read_text().split(os.pathsep)]
    # The test jars hold the daemons' launchers, and site files that clients must not see.
    test_jars = [jar for jar in jars if jar.name.endswith("-tests.jar")]
    _write_jar(directory / "hadoop.jar", [jar for jar in jars if jar not in test_jars])
    _write_jar(directory / "daemons.jar", test_jars)
    compiler = (JAVA_HOME / "bin/javac", "-proc:none", "-cp", class_path_file.read_text())
    run_command(*compiler, "-d", directory.parent, SOURCE_DIRECTORY / "Daemons.java")
    with zipfile.ZipFile(directory / "daemons.jar", "a") as jar:
        jar.write(directory.parent / "Daemons.class", "Daemons.class")


def _write_jar(path: Path, class_path: list[Path]) -> None:
    entry = "Class-Path: " + " ".join(jar.as_uri() for jar in class_path)
    lines = textwrap.wrap(entry, 70, drop_whitespace=False)
    with zipfile.ZipFile(path, "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\n" + "\n ".join(lines) + "\n")
