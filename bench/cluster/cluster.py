"""Starts and stops the cluster, and runs commands as its clients."""

import os
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from xml.etree import ElementTree

from bench.cache import log_message
from bench.cluster.install import (
    JAVA,
    JAVA_HOME,
    SOURCE_DIRECTORY,
    archive_classes,
    get_class_archive,
    get_installation,
)

# Hadoop's shuffle and task ports listen on every interface, with no authentication, so they run in
# a network namespace. The UTS namespace provides a host name that resolves there, and the PID
# namespace terminates every container when the daemons exit.
_AS_ROOT = os.geteuid() == 0
_UNSHARE_COMMAND = (
    *("unshare", "--net", "--uts", "--pid", "--mount-proc", "--kill-child"),
    *(() if _AS_ROOT else ("--map-root-user",)),
    *("sh", "-c", 'ip link set lo up && hostname localhost && "$@"; exit $?', "sh"),
)

FAST_STARTUP_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


class Cluster:
    """A running cluster. `start` creates one."""

    def __init__(self, directory: Path, daemons: subprocess.Popen[str], is_isolated: bool) -> None:
        self.directory = directory
        self._daemons = daemons
        self._is_isolated = is_isolated

    def client(self, *command: str | Path) -> tuple[str | Path, ...]:
        """Returns `command` wrapped to run in the cluster's network with `hadoop` on its PATH."""
        nsenter = (
            *("nsenter", f"--target={self._daemons.pid}", "--net", "--uts"),
            *(() if _AS_ROOT else ("--user", "--preserve-credentials")),
        )
        environment = (
            f"PATH={SOURCE_DIRECTORY / 'bin'}:{os.environ['PATH']}",
            f"HADOOP_CONF_DIR={self.directory / 'conf'}",
        )
        return (
            *(nsenter if self._is_isolated else ()),
            "env",
            "-u",
            "HADOOP_HOME",
            *environment,
            *command,
        )

    def fs(self, *arguments: str | Path) -> None:
        """Runs `hadoop fs` with `arguments` in the daemons' JVM."""
        if not self._send_command(*arguments):
            raise self._create_error(f"hadoop fs {shlex.join(map(str, arguments))} failed")

    def exists(self, pattern: str) -> bool:
        return self._send_command("-ls", "-d", pattern)

    def stop_datanode(self) -> None:
        if not self._send_command("stop-datanode"):
            raise self._create_error("no DataNode is left to stop")

    def wait_until_ready(self) -> None:
        if not self._read_reply():
            raise self._create_error("the cluster did not start")

    def find_processes(self, name: str) -> list[Path]:
        """Returns the /proc directories of the daemons' descendants whose command is `name`."""
        return [
            Path("/proc", stat.split()[0])
            for stat in self._read_process_stats()
            if f" ({name}) " in stat
        ]

    def wait_until_idle(self) -> None:
        """Waits for every container to exit. An application master outlives its job by seconds."""
        while len(self.find_processes("java")) > 1:
            time.sleep(0.2)

    def get_cpu_seconds(self) -> float:
        """Returns the CPU time of the daemons and containers, including exited children."""
        times = (stat.rpartition(")")[2].split()[11:15] for stat in self._read_process_stats())
        return sum(int(ticks) for fields in times for ticks in fields) / os.sysconf("SC_CLK_TCK")

    def _read_process_stats(self) -> Iterator[str]:
        pending = [Path(f"/proc/{self._daemons.pid}")]
        while pending:
            process = pending.pop()
            with suppress(OSError):  # The process has exited.
                yield (process / "stat").read_text()
            for thread in _list_directory(process / "task"):
                with suppress(OSError):
                    children = (thread / "children").read_text().split()
                    pending += [Path("/proc", child) for child in children]

    def stop(self) -> None:
        """Without namespaces, only an orderly shutdown terminates the containers."""
        if self._is_isolated:
            self._daemons.kill()
        self._daemons.communicate()

    def _send_command(self, *arguments: str | Path) -> bool:
        print(*arguments, sep="\t", file=self._daemons.stdin, flush=True)
        return self._read_reply()

    def _read_reply(self) -> bool:
        assert self._daemons.stdout
        return bool(self._daemons.stdout.readline() == "0\n")

    def _create_error(self, message: str) -> RuntimeError:
        log = (self.directory / "daemons.log").read_text(errors="replace")
        return RuntimeError(f"{message}; the log ends:\n{log[-3000:]}")


@contextmanager
def start(*, block_size: int, for_long_tasks: bool = False) -> Iterator[Cluster]:
    """Runs a cluster with capacity for two concurrent tasks, and deletes its files afterwards.

    Unless `for_long_tasks` is set, the JVMs' optimising compiler is disabled.
    """
    jvm_options = "" if for_long_tasks else FAST_STARTUP_OPTIONS
    with tempfile.TemporaryDirectory(prefix="millrace-cluster-") as name:
        directory = Path(name)
        is_isolated = _can_create_namespaces()
        _configure(directory, block_size, jvm_options, is_isolated)
        command = (
            *(_UNSHARE_COMMAND if is_isolated else ()),
            *_build_daemons_command(directory, jvm_options),
        )
        with (
            (directory / "daemons.log").open("w") as log,
            subprocess.Popen(
                command,
                cwd=directory,
                env={**os.environ, "JAVA_HOME": str(JAVA_HOME), "LC_ALL": "C.UTF-8"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,  # Ctrl-C is for the client.
            ) as daemons,
        ):
            cluster = Cluster(directory, daemons, is_isolated)
            try:
                cluster.wait_until_ready()
                if not get_class_archive().exists():
                    _archive_client_classes(cluster)
                yield cluster
            finally:
                cluster.stop()


def _archive_client_classes(cluster: Cluster) -> None:
    cluster.fs("-put", SOURCE_DIRECTORY / "pom.xml", "/warm-up")
    cluster.fs("-get", "/warm-up", cluster.directory)
    cluster.fs("-rm", "/warm-up")
    archive_classes(cluster.directory / "classes.txt")


def _list_directory(directory: Path) -> list[Path]:
    try:
        return list(directory.iterdir())
    except OSError:
        return []


def _can_create_namespaces() -> bool:
    probe = (*_UNSHARE_COMMAND, "true")
    if shutil.which("unshare") and subprocess.run(probe, capture_output=True).returncode == 0:
        return True
    log_message("cannot create a network namespace: other machines can reach the cluster")
    return False


def _build_daemons_command(directory: Path, jvm_options: str) -> list[str]:
    archive = get_class_archive()
    return [
        *(str(JAVA), "-Xmx2g", *jvm_options.split(), "--add-opens=java.base/java.lang=ALL-UNNAMED"),
        f"-XX:SharedArchiveFile={archive}"
        if archive.exists()
        else f"-XX:DumpLoadedClassList={directory / 'classes.txt'}",
        *("-Xlog:disable", "-Xlog:all=warning:stderr"),  # Standard output carries the replies.
        f"-Djava.io.tmpdir={directory}",
        f"-Dlog4j.configuration={(SOURCE_DIRECTORY / 'log4j.properties').as_uri()}",
        *("-cp", f"{get_installation() / 'hadoop.jar'}:{get_installation() / 'daemons.jar'}"),
        *("Daemons", str(directory)),
    ]


def _configure(directory: Path, block_size: int, jvm_options: str, is_isolated: bool) -> None:
    hadoop = get_installation() / "hadoop.jar"
    # A JVM uses the archive only if the archive's class path is a prefix of its own.
    archive_options = f"-XX:SharedArchiveFile={get_class_archive()} -cp {hadoop}:$CLASSPATH"
    settings = {
        "hadoop.tmp.dir": directory / "tmp",
        "yarn.minicluster.fixed.ports": is_isolated,
        "mapreduce.jobtracker.staging.root.dir": directory / "staging",
        "dfs.blocksize": block_size,
        "mapreduce.application.classpath": hadoop,
        "mapreduce.admin.map.child.java.opts": f"{jvm_options} {archive_options}",
        "mapreduce.admin.reduce.child.java.opts": f"{jvm_options} {archive_options}",
        "yarn.app.mapreduce.am.admin-command-opts": f"{FAST_STARTUP_OPTIONS} {archive_options}",
    }
    site = ElementTree.parse(SOURCE_DIRECTORY / "site.xml")
    for key, value in settings.items():
        entry = ElementTree.SubElement(site.getroot(), "property")
        ElementTree.SubElement(entry, "name").text = key
        ElementTree.SubElement(entry, "value").text = str(value)
    (directory / "conf").mkdir()
    site.write(directory / "conf/core-site.xml")
    for component in ("hdfs", "yarn", "mapred"):  # Their defaults override core-site.xml.
        (directory / f"conf/{component}-site.xml").symlink_to("core-site.xml")
    shutil.copy(SOURCE_DIRECTORY / "log4j.properties", directory / "conf")
    variables = {
        "JAVA_HOME": JAVA_HOME,
        "HADOOP_CLASSPATH": hadoop,
        # The JVM would log to standard output that the launcher's module options are not archived.
        "HADOOP_OPTS": f"{FAST_STARTUP_OPTIONS} -XX:SharedArchiveFile={get_class_archive()} "
        "-Xlog:disable",
    }
    (directory / "conf/hadoop-env.sh").write_text(
        "".join(f"export {name}={shlex.quote(str(value))}\n" for name, value in variables.items())
    )
