"""Java WordCount on Hadoop in local mode with a map slot for each core."""

from pathlib import Path

from bench.cache import get_cached_path, run_command
from bench.command import BenchmarkCommand, digest
from bench.maven import PARENT_POM, run_maven
from bench.programs import CORES, record_version

_SOURCES = Path(__file__).parent / "java"

_SETTINGS = {
    "mapreduce.local.map.tasks.maximum": CORES,
    # By default the client polls for completion only every 5 s.
    "mapreduce.client.completion.pollinterval": 10,
    "hadoop.tmp.dir": "${user.dir}/tmp",
    "mapreduce.jobtracker.staging.root.dir": "${user.dir}/staging",
}


def build_word_count_jar() -> Path:
    """Returns a jar with the class WordCount, which also runs on a cluster."""
    source = _SOURCES / "WordCount.java"

    def compile_into(jar: Path) -> None:
        classes = jar.parent / "classes"
        run_command("javac", "-proc:none", "-classpath", get_libraries(), "-d", classes, source)
        run_command("jar", "--create", "--file", jar, "-C", classes, ".")

    return get_cached_path(f"java/wordcount-{digest([source])[:12]}.jar", compile_into)


def make_word_count_command(text: Path, *, combiner: bool = True) -> BenchmarkCommand:
    java = (
        "java",
        "-XX:+UseParallelGC",
        "-classpath",
        f"{build_word_count_jar()}:{get_libraries()}",
    )
    record_version("java", "--version")
    record_version(*java, "org.apache.hadoop.util.VersionInfo")
    settings = {**_SETTINGS, "wordcount.combiner": str(combiner).lower()}
    defines = [f"-D{key}={value}" for key, value in settings.items()]
    name = "Hadoop" if combiner else "Hadoop, no combiner"
    return BenchmarkCommand(
        name, (*java, "WordCount", *defines, text, "out"), output="out/part-r-*"
    )


def get_libraries(version: str | None = None) -> Path:
    """Returns Hadoop's jars as a class path entry. bench/pom.xml has the default `version`."""
    pom = _SOURCES / "pom.xml"
    override = [f"-Dhadoop.version={version}"] if version else []

    def download_into(directory: Path) -> None:
        run_maven(pom, "dependency:copy-dependencies", f"-DoutputDirectory={directory}", *override)

    name = f"java/hadoop-{version or 'default'}-{digest([PARENT_POM, pom])[:12]}"
    return get_cached_path(name, download_into) / "*"
