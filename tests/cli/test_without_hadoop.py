"""Errors that a job for a cluster reports before any Java runs."""

import os
import signal
from pathlib import Path

import pytest


@pytest.fixture
def empty_environment(tmp_path):
    """An environment with no Hadoop, no Java and no compiled adapter."""
    return {"PATH": str(tmp_path / "bin"), "HOME": str(tmp_path), "TMPDIR": str(tmp_path)}


@pytest.mark.parametrize(
    "arguments",
    [
        ["hdfs://localhost/in"],
        ["hdfs:/in"],
        ["-Dfs.defaultFS=hdfs://localhost", "in"],
        ["in", "-o", "hdfs:///out"],
        ["--engine", "Hadoop", "in"],
    ],
)
def test_a_missing_client_names_the_settings(millrace, empty_environment, tmp_path, arguments):
    message = millrace.error("count", *arguments, env=empty_environment)
    assert "HADOOP_HOME" in message
    assert "--hadoop-classpath" in message
    assert not list(tmp_path.iterdir())


def test_reports_the_output_of_a_failing_client(millrace, empty_environment, write):
    write("bin/hadoop", "#!/bin/sh\nprintf 'no\\n\\tat x\\nJava\\n' >&2; exit 1\n").chmod(0o755)
    assert "It printed: no | Java\n" in millrace.error("count", "hdfs:///in", env=empty_environment)


def test_compiles_with_the_jdk_that_hadoop_reports(millrace, empty_environment, write, tmp_path):
    write("bin/hadoop", f"#!/bin/sh\necho \"JAVA_HOME='{tmp_path}/a jdk'\"\n").chmod(0o755)
    environment = {**empty_environment, "JAVA_HOME": str(tmp_path / "other")}
    message = millrace.error("count", "hdfs:///in", env=environment)
    assert f"cannot run {tmp_path}/a jdk/bin/jar" in message


def test_hadoop_gets_relative_path_variables_as_absolute_paths(
    millrace, empty_environment, write, tmp_path
):
    write("bin/hadoop", '#!/bin/sh\necho "$HADOOP_CONF_DIR" >&2; exit 1\n').chmod(0o755)
    message = millrace.error(
        "count", "hdfs:///in", env={**empty_environment, "HADOOP_CONF_DIR": "conf"}
    )
    assert f"{tmp_path}/conf" in message


def test_a_colon_does_not_make_a_path_a_url(millrace, empty_environment, write):
    write("notes:/in", "a")
    assert millrace.rows("count", "notes:/in", env=empty_environment) == {"a": 1}


def test_ctrl_c_while_the_adapter_is_compiled_leaves_nothing(
    millrace, empty_environment, write, tmp_path
):
    os.mkfifo(tmp_path / "started")
    write("bin/jar", '#!/bin/sh\necho $$ >"$HOME/started"; exec /bin/sleep 60\n').chmod(0o755)
    job = millrace.start(
        "count", "--hadoop-classpath", "lib/*", "hdfs:///in", env=empty_environment
    )
    jar_process = Path("/proc", (tmp_path / "started").read_text().strip())
    job.send_signal(signal.SIGINT)
    assert job.wait() == -signal.SIGINT
    assert not jar_process.exists()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bin", "started"]


def test_deprecated_hadoop_keys_are_equivalent(millrace, write):
    write("in/sub/a", "a")
    ignore = "-Dmapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs=true"
    assert millrace.rows("count", ignore, "-Dmapred.input.dir.recursive=true", "in") == {"a": 1}
    assert "would change" in millrace.error("count", "-Dmapred.input.pathFilter.class=Odd", "in")


def test_a_missing_jdk_is_reported(millrace, empty_environment):
    assert "JDK" in millrace.error(
        "count", "--hadoop-classpath", "lib/*", "hdfs:///in", env=empty_environment
    )


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--engine", "hadoop"], "cannot read standard input"),
        (["--engine", "hadoop", "--db", "sqlite:a.db", "--query", "select 1"], "snapshot"),
        (["--engine", "local", "hdfs:///in"], "leave out --engine local"),
    ],
)
def test_rejects_unsupported_inputs_and_engines(millrace, empty_environment, arguments, reason):
    assert reason in millrace.error("count", *arguments, env=empty_environment)


def test_rejects_masking(millrace, empty_environment, write):
    arguments = ["--terms", write("terms", "moon\n"), "--mask", "copies", "hdfs:///in"]
    assert "run locally" in millrace.error("screen", *arguments, env=empty_environment)
