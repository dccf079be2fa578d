"""Jobs on real HDFS and YARN, against Hadoop's golden cases and against local runs.

A job on YARN starts a JVM for each container, so those tests are few and each checks several
things. The rest use Hadoop's local runner, which runs the same adapter and task process.
"""

import gzip
import json
import lzma
import os
import pty
import random
import re
import shlex
import shutil
import signal
import subprocess
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from conftest import BUILD, Program, golden_results

from bench.cluster import cluster as clusters
from bench.cluster import install
from bench.peers.hadoop import get_libraries
from tests import pages
from tests.conftest import wait_until

LOCAL_RUNNER = "-Dmapreduce.framework.name=local"
BLOCK_SIZE = 64 << 10
JAVA_8_CLASS_FILE_VERSION = 52
OLD_HADOOP_VERSION = "3.4.2"  # It cannot run on Java 23 or later.
DOCX_PARTS = {
    "[Content_Types].xml": (
        '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
        '<Override PartName="/word/document.xml" ContentType="application/'
        'vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>'
    ),
    "_rels/.rels": (
        '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
        '<Relationship Id="a" Target="word/document.xml" Type="http://schemas.openxmlformats.org/'
        'officeDocument/2006/relationships/officeDocument"/></Relationships>'
    ),
    "word/document.xml": (
        '<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
        "<body><p><r><t>蓝</t></r><r><t>莓</t></r></p></body></document>"
    ),
}


class Client(Program):
    """A program that runs as a client of the cluster."""

    def __init__(self, cluster, path, directory):
        super().__init__(path, directory)
        self.cluster = cluster

    def command(self, *args):
        return list(map(str, self.cluster.client(*super().command(*args))))


class Workspace:
    """A test's own local directory, and the directory of the same name on HDFS."""

    def __init__(self, cluster, directory):
        self.cluster = cluster
        self.directory = directory
        self.url = f"hdfs://{directory}"
        cluster.fs("-mkdir", "-p", self.url)

    def make_client(self, program="millrace"):
        return Client(self.cluster, BUILD / program, self.directory)

    def put(self, name, content=None):
        """Copies a local file or directory, after writing any `content`. Returns its URL."""
        path = self.directory / name
        if content is not None:
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        self.cluster.fs("-mkdir", "-p", f"hdfs://{path.parent}")
        self.cluster.fs("-put", path, f"hdfs://{path}")
        return f"hdfs://{path}"

    def get(self, name):
        copy = self.directory / "fetched"
        shutil.rmtree(copy, ignore_errors=True)
        self.cluster.fs("-get", f"{self.url}/{name}", copy)
        return copy

    def list_names(self):
        return sorted(path.name for path in self.get("").iterdir())

    def compare_stdout(
        self, program, *args, inputs, runner=(LOCAL_RUNNER,), local_args=(), status=0
    ):
        """Runs a job locally and on Hadoop, and asserts that standard output is equal."""
        local = Program(BUILD / program, self.directory)
        paths = [self.directory / name for name in inputs]
        expected = local(*args, *local_args, *paths, "--stats", status=status)
        # A path with no scheme is on HDFS, and so is identical in the results.
        actual = self.make_client(program)(
            *args, *paths, "--stats", "--engine", "hadoop", *runner, status=status
        )
        assert expected.stdout
        assert actual.stdout == expected.stdout
        assert parse_stable_counters(actual.stderr) == parse_stable_counters(expected.stderr)
        return actual

    def compare_parts(self, program, *args, inputs, runner=(LOCAL_RUNNER,)):
        """Runs a job locally and on Hadoop, and asserts that the part files are equal."""
        expected = Program(BUILD / program, self.directory)(
            *args, *inputs, "-o", "local", "--stats"
        )
        urls = [f"{self.url}/{name}" for name in inputs]
        actual = self.make_client(program)(
            *args, *urls, "-o", f"{self.url}/out", "--stats", *runner
        )
        assert any(read_files(self.directory / "local").values())
        assert read_files(self.get("out")) == read_files(self.directory / "local")
        assert parse_stable_counters(actual.stderr) == parse_stable_counters(expected.stderr)
        return actual


def read_files(directory):
    """Decompresses .gz files, whose member boundaries depend on a local run's threads."""
    files = {path.name: path.read_bytes() for path in directory.iterdir()}
    return {name: gzip.decompress(data) if ".gz" in name else data for name, data in files.items()}


def parse_stable_counters(stats):
    """Returns the counters that do not depend on how the input was split."""
    varying = ("Combine", "Reduce input records", "Spilled", "CPU time")
    lines = (line.strip() for line in stats.split("Counters:\n")[1].splitlines())
    return [line for line in lines if "=" in line and not line.startswith(varying)]


def generate_text(word_count, vocabulary_size=3000):
    """Returns text in which CRLF and Chinese characters cross HDFS block boundaries."""
    rng = random.Random(word_count)
    words = [
        "".join(rng.choices("abcdeé山水", k=rng.randint(1, 9))) for _ in range(vocabulary_size)
    ]
    return "".join(
        rng.choice(words) + rng.choice([" ", " ", " ", ",", "\n", "\r\n"])
        for _ in range(word_count)
    )


def read_report_data(path):
    """Omits the start time, and the warnings, which on a cluster contain the job id."""
    data = json.loads(re.search(r'id="data">(.*?)</script>', path.read_text())[1])
    del data["time"], data["warnings"]
    return data


def find_task_processes(cluster):
    return cluster.find_processes("loader")


def is_running(argument):
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):  # The process has exited.
            if argument.encode() in path.read_bytes():
                return True
    return False


def use_jars(*entries, version=None):
    """Returns the options for Hadoop's local runner on local files, which requires no cluster."""
    class_path = ":".join(map(str, [*entries, get_libraries(version)]))
    return ["--engine", "hadoop", "--hadoop-classpath", class_path]


def get_java_version():
    return re.search(r'JAVA_VERSION="(\d+)', (install.JAVA_HOME / "release").read_text())[1]


def read_kept_output(message):
    (path,) = re.findall(r"the finished output is kept in \w+:(/[^\s,]+)", message)
    return read_files(Path(path))


@pytest.fixture(autouse=True)
def fast_jvm_startup(monkeypatch):
    monkeypatch.setenv("HADOOP_CLIENT_OPTS", clusters.FAST_STARTUP_OPTIONS)


@pytest.fixture(scope="module")
def store_classes(tmp_path_factory):
    directory = tmp_path_factory.mktemp("store")
    source = Path(__file__).with_name("ObjectStore.java")
    javac = install.JAVA_HOME / "bin/javac"
    subprocess.run(
        [javac, "-proc:none", "-cp", get_libraries(), "-d", directory, source], check=True
    )
    return directory


@pytest.fixture
def store(store_classes, tmp_path):
    """The options that enable the scheme store: of ObjectStore.java."""
    settings = ["-Dfs.store.impl=ObjectStore", f"-Dstore.log={tmp_path}/renames"]
    return [*use_jars(store_classes), *settings]


@pytest.fixture(scope="module")
def cluster():
    with clusters.start(block_size=BLOCK_SIZE) as running:
        yield running


@pytest.fixture
def workspace(cluster, tmp_path):
    return Workspace(cluster, tmp_path)


def test_golden_case(workspace, hadoop_case):
    shutil.copytree(hadoop_case / "input", workspace.directory / "in")
    case = json.loads((hadoop_case / "case.json").read_text())
    size = sum(
        path.stat().st_size for path in (workspace.directory / "in").iterdir() if path.is_file()
    )
    options = [*case["args"], "-r", str(case["reducers"]), "--max-split", str(max(37, size // 3))]
    urls = workspace.put("in"), f"{workspace.url}/out"
    counters = workspace.make_client().counters("wordcount", LOCAL_RUNNER, *options, *urls)

    parts, expected_counters = golden_results(hadoop_case)
    assert read_files(workspace.get("out")) == parts
    assert {name: counters[name] for name in expected_counters} == expected_counters


def test_directories_and_globs_read_the_same_files(workspace):
    for name in ["a.txt", "deep/b.txt", "_posts/c.txt", ".hidden", "_SUCCESS", "a b%20+中.txt"]:
        path = workspace.directory / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"word {name}\n")
    workspace.put("in")
    workspace.compare_stdout("millrace", "count", inputs=["in", "in/{a,deep/b}*.txt"])


def test_no_input_files_give_empty_parts(workspace):
    workspace.cluster.fs("-mkdir", f"{workspace.url}/in")
    urls = (
        f"hdfs:{workspace.directory}/in",
        f"hdfs:{workspace.directory}/out",
    )  # As Hadoop prints them.
    workspace.make_client()("wordcount", LOCAL_RUNNER, "-r", "2", *urls)
    assert read_files(workspace.get("out")) == {
        "part-r-00000": b"",
        "part-r-00001": b"",
        "_SUCCESS": b"",
    }


def test_unicode_words_with_lists_and_a_report(workspace):
    workspace.put("in/a", "The 山水画 and the river.\n我们在北京看山水画。\n" * 3000)
    workspace.put("in/b", generate_text(5000) + " THE River")
    (workspace.directory / "stop").write_text("and\n")
    (workspace.directory / "dictionary").write_text("看山水画 1000\n")
    options = ["--words", "unicode", "-i", "--stop-words", "stop", "--dictionary", "dictionary"]
    options += ["--documents", "--min-count", "2", "--format", "csv", "--max-split", "60K"]
    workspace.compare_stdout(
        "millrace",
        "count",
        *options,
        inputs=["in"],
        runner=(LOCAL_RUNNER, "--report", "report.html"),
        local_args=("--report", "local.html"),
    )
    assert "看山水画" in (workspace.directory / "report.html").read_text()


@pytest.mark.parametrize("by", ["hit", "term"])
def test_screen_finds_phrases_across_splits(workspace, by):
    """Every line ends inside a phrase, so every split does."""
    workspace.put("in/wrapped", "moon and more 蓝色\r\n月亮, a Green Cheese\n" * 2000)
    workspace.put("in/clean", "nothing here\n")
    (workspace.directory / "fables.txt").write_text("green cheese moon\n蓝色月亮\tsky\n")
    options = ["--terms", "fables.txt", "--by", by, "--max-split", "15001"]
    local = ("--report", "local.html")
    hadoop = (LOCAL_RUNNER, "--report", "hadoop.html")
    actual = workspace.compare_stdout(
        "millrace", "screen", *options, inputs=["in"], runner=hadoop, local_args=local, status=1
    )
    assert read_report_data(workspace.directory / "hadoop.html") == read_report_data(
        workspace.directory / "local.html"
    )
    assert "1 flagged" in actual.stderr
    assert "3999 hits" in actual.stderr


def test_formats_whose_libraries_are_loaded_on_demand(workspace):
    """The archive has a docx and Markdown too, so one task needs every format's library."""
    docx_path, zip_path = workspace.directory / "a.docx", workspace.directory / "a.zip"
    with zipfile.ZipFile(docx_path, "w", zipfile.ZIP_DEFLATED) as docx:
        for name, content in DOCX_PARTS.items():
            docx.writestr(name, content)
    with zipfile.ZipFile(zip_path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(docx_path, "文章/a.docx")
        archive.writestr("b.md", "蓝**莓**")
    workspace.put("in/a.html", "<p>蓝<b>莓</b></p>")
    workspace.put("in/a.docx", docx_path.read_bytes())
    workspace.put("in/a.zip", zip_path.read_bytes())
    (workspace.directory / "terms.txt").write_text("蓝莓\n")
    actual = workspace.compare_stdout(
        "millrace", "screen", "--terms", "terms.txt", inputs=["in"], status=1
    )
    assert "4 hits" in actual.stderr


def test_ngrams_across_splits(workspace):
    workspace.put("in", generate_text(20_000))
    workspace.compare_stdout(
        "millrace", "count", "--ngram", "3", "--max-split", "50K", inputs=["in"]
    )


def test_encodings_and_compressed_parts(workspace):
    text = generate_text(20_000)
    workspace.put("in/plain", text.encode("gb18030"))
    workspace.put("in/marked", text.encode("utf-16"))
    workspace.put("in/packed.xz", lzma.compress(text.encode("gb18030")))
    options = ["--encoding", "gbk", "--bad-bytes", "replace", "--ngram", "2", "--max-split", "50K"]
    workspace.compare_parts(
        "millrace", "count", *options, "--compress", "gzip", "-r", "2", inputs=["in"]
    )


def test_records(workspace):
    lines = generate_text(20_000).splitlines()
    workspace.put("in/a.jsonl", "".join(json.dumps({"body": line}) + "\n" for line in lines))
    workspace.put("in/b.csv", "id,Body\n" + "".join(f'1,"{line}\nmore"\n' for line in lines))
    options = ["--field", "body", "--documents", "--max-split", "50K"]
    workspace.compare_stdout("millrace", "count", *options, inputs=["in"])


def test_counts_by_group_and_verdicts(workspace):
    rows = (f'{{"g": "g{i % 7}", "t": "蓝<b>莓</b> w{i % 11}"}}\n' for i in range(5000))
    workspace.put("in/a.jsonl", "".join(rows))
    options = "--field", "t", "--group-by", "g", "--documents", "--top", "3"
    workspace.compare_stdout("millrace", "count", *options, inputs=["in"])
    (workspace.directory / "patterns.txt").write_text("w1\\d\n")
    options = "--term", "蓝莓", "--patterns", "patterns.txt", "--whole-words", "--field", "t"
    options += "--id-field", "g", "--keep-field", "t", "--by", "verdict"
    workspace.compare_stdout("millrace", "screen", *options, inputs=["in"], status=1)


def test_spills_and_keys_longer_than_a_block(workspace):
    words = " ".join(f"{n * 2654435761 % 2**32:x}" for n in range(1_200_000))
    workspace.put("in", words + " " + "x" * 700_000)
    actual = workspace.compare_parts(
        "millrace", "count", "--memory", "32M", "-r", "2", inputs=["in"]
    )
    assert "Spilled Bytes=0" not in actual.stderr


def test_secondary_sort(workspace, root):
    workspace.put("in", (root / "examples/data/visits.txt").read_bytes())
    workspace.compare_parts(
        "examples/secondary_sort", "-r", "2", "--max-split", "64", inputs=["in"]
    )


def test_a_mapper_for_each_input(workspace, root):
    for name in ("shops.tsv", "orders.tsv"):
        workspace.put(name, (root / "examples/data" / name).read_bytes())
    workspace.compare_stdout("examples/join", inputs=["shops.tsv", "orders.tsv"])


def test_map_only_parts_keep_their_numbers(workspace):
    workspace.put("in/a", "short\n")
    workspace.put("in/b", generate_text(20_000))
    options = ["--job", "offsets", "--max-split", "50K", "-Dmapreduce.output.basename=lines"]
    workspace.compare_parts("tests/cluster_jobs", *options, inputs=["in"])


def test_chained_jobs_with_a_callback_and_a_side_file_on_hdfs(workspace):
    workspace.put("in", generate_text(30_000) + " fault")
    ignored = workspace.put("ignored", "abc 山水")
    actual = workspace.compare_stdout(
        *("tests/cluster_jobs", "--job", "spectrum", "--ignore", "ignored", "-r", "2"),
        inputs=["in"],
        runner=(LOCAL_RUNNER, "--ignore", ignored, "-Dmillrace.inner.reducers=3"),
    )
    assert actual.stderr.count("note: found fault") == 1


def test_invalid_utf8_is_reported_with_the_tasks_message(workspace):
    url = workspace.put("in", b"fine\nbad \xff\n")
    local = Program(BUILD / "millrace", workspace.directory).error(
        "count", workspace.directory / "in"
    )
    message = workspace.make_client().error("wordcount", LOCAL_RUNNER, url, f"{workspace.url}/out")
    assert local.split(": ", 1)[1].replace(str(workspace.directory / "in"), url) in message
    assert workspace.list_names() == ["in"]


def test_skip_unreadable_names_what_hdfs_denies(workspace):
    for name in ("open", "private", "closed/inner"):
        workspace.put(f"in/{name}", name)
    workspace.cluster.fs(
        "-chmod", "700", f"{workspace.url}/in/private", f"{workspace.url}/in/closed"
    )
    count = "count", LOCAL_RUNNER, f"{workspace.url}/in"
    guest = {**os.environ, "HADOOP_USER_NAME": "guest"}
    assert "Permission denied" in workspace.make_client().error(*count, env=guest)
    result = workspace.make_client()(*count, "--skip-unreadable", env=guest)
    assert result.stdout == b"open\t1\n"
    assert re.findall(r"/in/(\w+): permission denied", result.stderr) == ["closed", "private"]


def test_usage_errors_precede_submission(workspace):
    url = workspace.put("in", "text\n")
    existing = workspace.put("out/existing", "earlier\n").removesuffix("/existing")
    small = "-Dmapreduce.map.memory.mb=400"
    for arguments, reason in [
        ([url, existing], "already exists"),
        ([f"{url}-missing", f"{workspace.url}/new"], "in-missing does not exist"),
        ([small, url, f"{workspace.url}/new"], "mapreduce.map.memory.mb"),
        (["in", f"{workspace.url}/new"], "hadoop fs -put"),
        (
            ["-Dmapreduce.job.queuename=nightly", url, f"{workspace.url}/new"],
            "unknown queue: nightly",
        ),
    ]:
        message = workspace.make_client().error("wordcount", *arguments)
        assert reason in message
        assert "submitted job" not in message
    assert workspace.list_names() == ["in", "out"]
    assert read_files(workspace.get("out")) == {"existing": b"earlier\n"}


def test_killing_the_submitter_leaves_nothing(workspace):
    url = workspace.put("in", "fault\n")
    options = [LOCAL_RUNNER, "-Dsleep=600", f"-Donce={workspace.directory}/once", "--temp-dir", "."]
    job = workspace.make_client("tests/cluster_jobs").start(
        *options, url, "-o", f"{workspace.url}/out"
    )
    wait_until((workspace.directory / "once").exists, "the task to start")
    assert workspace.cluster.exists(f"{workspace.url}/.millrace-*")
    job.kill()
    job.wait()
    wait_until(
        lambda: not is_running(f"-Donce={workspace.directory}/once"), "the stuck task to exit"
    )
    wait_until(
        lambda: not workspace.cluster.exists(f"{workspace.url}/.millrace-*"),
        "the staged output's deletion",
    )


def test_the_shaded_client_jars_are_enough(millrace, write, tmp_path):
    """With no `hadoop` command, no settings and an empty cache, so the adapter is compiled too."""
    write("in", "b a b\n")
    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert millrace.rows("count", *use_jars(), "in", env=environment) == {"a": 1, "b": 2}

    (jar,) = (tmp_path / "cache/millrace").iterdir()
    with zipfile.ZipFile(jar) as archive:
        classes = [archive.read(name) for name in archive.namelist() if name.endswith(".class")]
    assert {int.from_bytes(data[6:8]) for data in classes} == {JAVA_8_CLASS_FILE_VERSION}


def test_hadoop_3_4_runs_on_the_jdk_17_that_hadoop_env_names(millrace, write, tmp_path):
    """The adapter is the one compiled for the latest Hadoop, as in a package."""
    write("in", "b a b\n")
    assert millrace.rows("count", *use_jars(), "in") == {"a": 1, "b": 2}
    write(
        "conf/hadoop-env.sh",
        f"JAVA_HOME='{next(Path('/usr/lib/jvm').glob('java-17-*'))}'\n"
        f"HADOOP_CLASSPATH='{get_libraries(OLD_HADOOP_VERSION)}'\n"
        f"HADOOP_OPTS=-Xlog:gc+init:file={tmp_path}/jvm.log\n",
    )
    environment = {
        **os.environ,
        "HADOOP_HOME": str(install.SOURCE_DIRECTORY),
        "HADOOP_CONF_DIR": str(tmp_path / "conf"),
        "JAVA_HOME": str(install.JAVA_HOME),
    }
    assert millrace.rows("count", "--engine", "hadoop", "in", env=environment) == {"a": 1, "b": 2}
    assert "Version: 17." in (tmp_path / "jvm.log").read_text()


def test_a_java_that_is_too_new_names_both_versions(millrace):
    message = millrace.error("count", *use_jars(version=OLD_HADOOP_VERSION), "in")
    assert f"Hadoop {OLD_HADOOP_VERSION} cannot run on Java {get_java_version()}" in message
    assert "JAVA_HOME" in message


def test_a_java_that_is_too_old_names_both_versions(millrace, write, tmp_path):
    """One of Hadoop's classes is marked as compiled for Java 99, for both javac and the JVM."""
    name = "org/apache/hadoop/conf/Configuration.class"
    with zipfile.ZipFile(next(get_libraries().parent.glob("hadoop-client-api-*"))) as jar:
        data = jar.read(name)
    write(f"classes/{name}", data[:6] + (JAVA_8_CLASS_FILE_VERSION + 99 - 8).to_bytes(2) + data[8:])
    assert "does not exist" in millrace.error("count", *use_jars(), "in")  # Fills the cache.
    for variables in ({}, {"XDG_CACHE_HOME": str(tmp_path / "cache")}):
        message = millrace.error("count", *use_jars("classes"), "in", env=os.environ | variables)
        assert f"Java 99 or later, but was started on Java {get_java_version()}" in message
        assert "JAVA_HOME" in message


def test_a_finished_output_is_kept_and_named_if_it_cannot_be_published(write, tmp_path):
    """The task creates the output directory, as another job might."""
    write("in", "fault\n")
    output = tmp_path / "out"
    job = Program(BUILD / "tests/cluster_jobs", tmp_path)
    message = job.error("-q", *use_jars(), f"-Donce={output}", "in", "-o", output)
    assert "already exists" in message
    assert read_kept_output(message)["part-r-00000"] == b"fault\t1\n"
    assert not read_files(output)


@pytest.mark.parametrize("marker", [["_SUCCESS"], []])
def test_an_object_store_gets_the_success_marker_last(millrace, write, tmp_path, store, marker):
    write("in", "a b\n")
    setting = f"-Dmapreduce.fileoutputcommitter.marksuccessfuljobs={str(bool(marker)).lower()}"
    millrace("count", *store, setting, "-r", "2", "in", "-o", f"store://{tmp_path}/out")
    targets = map(Path, (tmp_path / "renames").read_text().splitlines())
    names = [path.name for path in targets if path.parent == tmp_path / "out"]
    assert names == ["part-r-00000", "part-r-00001", *marker]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out", "renames"]


def test_a_partial_copy_has_no_success_marker_and_loses_no_part(millrace, write, tmp_path, store):
    write("in", "a b\n")
    options = ["-r", "2", f"-Dstore.fail={tmp_path}/out/part-r-00001"]
    message = millrace.error("count", *store, *options, "in", "-o", f"store://{tmp_path}/out")
    assert f"already moved to store:{tmp_path}/out" in message
    assert read_files(tmp_path / "out") == {"part-r-00000": b"a\t1\n"}
    assert read_kept_output(message) == {"part-r-00001": b"b\t1\n"}


def test_an_output_that_a_check_rejects_is_not_kept(write, tmp_path):
    write("in", "a\n")
    job = Program(BUILD / "tests/cluster_jobs", tmp_path)
    message = job.error(*use_jars(), "--job", "rejected", "in", "-o", tmp_path / "out")
    assert "rejected by the check" in message
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_an_input_that_is_replaced_during_the_job_is_an_error(write, tmp_path):
    original = write("in", "fault\n" + "old\n" * 100_000)
    replacement = write("new", "new\n" * 200_000)
    os.utime(replacement, (0, 0))
    fault = "-Dfault=rename", f"-Dfrom={replacement}", f"-Dto={original}"
    job = Program(BUILD / "tests/cluster_jobs", tmp_path)
    message = job.error(*use_jars(), *fault, "in", "-o", tmp_path / "out")
    assert "changed while it was read" in message
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_a_built_in_job_does_not_start_the_calling_program_again(write, tmp_path):
    write("in", "b a b\n")
    job = Program(BUILD / "tests/cluster_jobs", tmp_path)
    assert job.rows(*use_jars(), "--job", "built-in", "in") == {"a": 1, "b": 2}


def test_a_failure_outside_the_jvm_keeps_and_names_a_finished_output(write, tmp_path, store):
    """The job's notes are corrupt, which is detected only after the job has finished."""
    write("in", "fault\n")
    job = Program(BUILD / "tests/cluster_jobs", tmp_path)
    message = job.error(
        "-q", *store, "-Dstore.truncate=_notes", "in", "-o", f"store://{tmp_path}/out"
    )
    assert read_kept_output(message)["part-r-00000"] == b"fault\t1\n"
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("locale", "name", "arguments"),
    [
        ("C", "中.txt".encode(), ["in"]),
        ("C.UTF-8", "中.txt".encode("gbk"), ["in/*.txt"]),
        ("C", b"b.txt", ["in", "-o", "结果"]),
    ],
)
def test_local_names_that_java_cannot_encode_are_rejected(millrace, write, locale, name, arguments):
    write("in/a.txt", "a\n")
    write(f"in/{os.fsdecode(name)}", "b\n")
    environment = {**os.environ, "LC_ALL": locale}
    hadoop = use_jars()
    assert "cannot encode the name" in millrace.error("count", *hadoop, *arguments, env=environment)


def test_the_documented_commands(cluster, root):
    cluster.fs("-put", root / "examples/data/articles", "/articles")
    for command in pages.list_commands("cluster"):
        program, *arguments = shlex.split(command)
        client = Client(cluster, BUILD / program, root)
        client(*arguments, LOCAL_RUNNER, status=pages.get_expected_status(command))


def test_the_documented_way_to_try_it(root):
    start, *commands = (line.removeprefix("$ ") for line in pages.list_commands("cluster shell"))
    script = "set -e\n" + "\n".join(commands)
    shell = subprocess.run([start], cwd=root, input=script, capture_output=True, text=True)
    assert shell.returncode == 0, shell.stderr
    assert shell.stdout == Program(BUILD / "millrace", root).text(
        "count", "examples/data/hello.txt"
    )


def test_yarn_shows_progress_and_runs_two_stages(workspace):
    url = workspace.put("in", generate_text(60_000))
    expected = Program(BUILD / "millrace", workspace.directory)("count", "--top", "20", "in").stdout
    primary, terminal = pty.openpty()
    options = ["--top", "20", "--max-split", "300K"]
    with (workspace.directory / "results").open("wb") as results:
        job = workspace.make_client().start("count", *options, url, stdout=results, stderr=terminal)
    os.close(terminal)
    with open(primary, "rb") as output:
        terminal_output = subprocess.run(["cat"], stdin=output, capture_output=True).stdout.decode()
    assert job.wait() == 0, terminal_output
    assert (workspace.directory / "results").read_bytes() == expected

    assert (
        len(re.findall(r"submitted job_\w+; track it at http://\S+:\d\d+/\S+", terminal_output))
        == 2
    )
    assert re.search(r"map \d+%|reduce \d+%", terminal_output)
    assert "Map output records=" in terminal_output


def test_yarn_retries_a_killed_task_process(workspace):
    workspace.put("in", generate_text(30_000) + " fault " + generate_text(1000))
    (workspace.directory / "ignored").write_text("abc 山水")
    fault = ("-Dfault=die", f"-Donce={workspace.directory}/once")
    options = ["--ignore", "ignored", "-r", "2"]
    actual = workspace.compare_parts("tests/cluster_jobs", *options, inputs=["in"], runner=fault)
    assert "killed by signal 9" in actual.stderr
    assert actual.stderr.count("note: found fault") == 1


def test_yarn_reports_the_error_of_a_failed_task(workspace):
    url = workspace.put("in", "no fault\n")
    options = [
        "-q",
        "-Dfault=throw",
        "-Dmapreduce.map.maxattempts=1",
        "-o",
        f"{workspace.url}/out",
    ]
    message = workspace.make_client("tests/cluster_jobs").error(*options, url)
    assert url in message
    assert "没有 such luck" in message
    assert workspace.list_names() == ["in"]


@pytest.mark.parametrize("job_fails", [True, False])
def test_yarn_success_is_not_trusted_without_a_history_server(workspace, job_fails):
    """The submitter is suspended until the application master, which knows the result, exits."""
    url = workspace.put("in", "fault\n")
    options = ["-Dmapreduce.jobhistory.address=", "-Dmapreduce.map.maxattempts=1", "-r", "0"]
    options += [f"-Dfault={'throw' if job_fails else 'none'}", "-o", f"{workspace.url}/out"]
    workspace.cluster.wait_until_idle()
    client = workspace.make_client("tests/cluster_jobs")
    job = client.start(*options, url, stderr=subprocess.PIPE, text=True)
    assert "submitted job" in job.stderr.readline()
    job.send_signal(signal.SIGSTOP)
    try:
        wait_until(lambda: len(workspace.cluster.find_processes("java")) > 1, "the job to start")
        workspace.cluster.wait_until_idle()
    finally:
        job.send_signal(signal.SIGCONT)
    message = job.stderr.read()
    assert job.wait() == 2, message
    assert "mapreduce.jobhistory.address" in message

    kept_urls = re.findall(r"the finished output is kept in (\S+)", message)
    if job_fails:
        assert not kept_urls
        assert workspace.list_names() == ["in"]
    else:
        assert workspace.cluster.exists(f"{kept_urls[0]}/part-m-00000")
        assert not workspace.cluster.exists(f"{workspace.url}/out")


def test_yarn_task_uses_bundled_libraries_and_is_killed_by_ctrl_c(workspace):
    url = workspace.put("in", "fault\n")
    options = ["-Dsleep=600", f"-Donce={workspace.directory}/once", "--temp-dir", "."]
    options += ["-o", f"{workspace.url}/out"]
    job = workspace.make_client("tests/cluster_jobs").start(
        *options, url, stderr=subprocess.PIPE, text=True
    )
    wait_until((workspace.directory / "once").exists, "the task to start")
    # The task maps no library of the node, not even libc.
    (task,) = find_task_processes(workspace.cluster)
    mapped = set(re.findall(r" (/.*)", (task / "maps").read_text()))
    assert any("libc.so" in path for path in mapped)
    assert all("/millrace-bundle/" in path for path in mapped), mapped

    job.send_signal(signal.SIGINT)
    job_id = re.search(r"job_\w+", job.communicate()[1])[0]
    assert job.returncode == -signal.SIGINT

    wait_until(lambda: not find_task_processes(workspace.cluster), "the task to exit")
    status = workspace.cluster.client("hadoop", "job", "-status", job_id)
    assert "Job state: KILLED" in subprocess.run(status, capture_output=True, text=True).stdout
    assert workspace.list_names() == ["in"]
    assert sorted(path.name for path in workspace.directory.iterdir()) == ["fetched", "in", "once"]


def test_yarn_ctrl_c_during_submission_leaves_no_job_running(workspace):
    url = workspace.put("in", "fault\n")
    # Hadoop reads this file in the middle of a submission, so a FIFO blocks it there.
    fifo = workspace.directory / "fifo"
    os.mkfifo(fifo)
    options = [f"-Dmapreduce.job.credentials.json={fifo}", "-Dsleep=600", "--name", "held"]
    job = workspace.make_client("tests/cluster_jobs").start(
        *options, url, "-o", f"{workspace.url}/out"
    )
    with fifo.open("w") as writer:
        job.send_signal(signal.SIGINT)
        time.sleep(1)  # So that the clean-up starts first.
        writer.write("{}")
    assert job.wait() == -signal.SIGINT

    listing = workspace.cluster.client("hadoop", "job", "-list", "all")
    jobs = subprocess.run(listing, capture_output=True, text=True, check=True).stdout
    assert re.findall(r"\sheld\s+(\w+)", jobs) in (
        ["KILLED"],
        [],
    )  # Empty if it was never submitted.
    assert workspace.list_names() == ["in"]


def test_yarn_retries_a_stuck_mapper_and_tolerates_a_slow_one_and_a_lost_datanode(workspace):
    """Runs last, because the DataNode stays down. It stops while most blocks are unread."""
    workspace.put("in/slow", ("pause\n" + generate_text(40_000)) * 8)
    workspace.put("in/stuck", "fault\n" + generate_text(100_000))
    expected = Program(BUILD / "tests/cluster_jobs", workspace.directory)("in").stdout
    # Each file is a task, and the pauses of every attempt exceed the timeout.
    options = ["--max-split", str((workspace.directory / "in/slow").stat().st_size), "-Dpause=2"]
    options += [
        "-Dsleep=600",
        f"-Donce={workspace.directory}/once",
        "-Dmapreduce.map.speculative=false",
    ]
    options += ["-Dmapreduce.task.timeout=12000", "-Dmapreduce.task.timeout.check-interval-ms=500"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    job = workspace.make_client("tests/cluster_jobs").start(
        *options, f"{workspace.url}/in", **streams
    )
    wait_until((workspace.directory / "once").exists, "the task to start")
    workspace.cluster.stop_datanode()
    actual, messages = job.communicate()
    assert job.returncode == 0, messages.decode()
    assert actual == expected
    assert b"raise mapreduce.task.timeout" in messages
