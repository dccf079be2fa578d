"""Every way to get millrace gives a working command and library outside the checkout."""

import os
import re
import shlex
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

from bench.cache import get_cached_path
from bench.peers import hadoop
from tests.conftest import ROOT
from tests.pages import find_broken_links, list_commands

# An unoptimised build compiles several times faster.
UNOPTIMISED = ["-G", "Ninja", "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG=-O0"]
TEXT = "free gift, free\n"
COUNTS = "free\t2\ngift,\t1\n"

FETCH_CONTENT_PROJECT = """
cmake_minimum_required(VERSION 4.4)
project(mine LANGUAGES CXX)
include(FetchContent)
FetchContent_Declare(millrace GIT_REPOSITORY {url} GIT_TAG main)
FetchContent_MakeAvailable(millrace)
add_executable(wordcount wordcount.cpp)
target_link_libraries(wordcount PRIVATE millrace::millrace)
"""

# Runs the script $3 in an overlay of the root file system $1, whose changes go to a tmpfs. The
# directory $2 is copied to the home directory. The script writes its results to descriptor 3.
RUN_IN_OVERLAY = """
mount -t tmpfs memory "$PWD"
cd "$PWD"
mkdir upper work merged
mount -t overlay -o lowerdir="$1",upperdir=upper,workdir=work overlay merged
mount --rbind /dev merged/dev
mount --rbind /proc merged/proc
cp -r "$2" merged/home/user
cp --remove-destination /etc/hosts /etc/resolv.conf merged/etc
{ apt-config dump Acquire; echo 'APT::Get::Assume-Yes true;'; } > merged/etc/apt/apt.conf.d/test
env -i HOME=/home/user PATH=/usr/sbin:/usr/bin \\
    chroot merged bash -ec 'sudo() { "$@"; }; cd; eval "$0"' "$3" 3>&1 >&2
"""

AS_ROOT = () if os.geteuid() == 0 else ("sudo",)


def run_command(*command, stdin="", status=0, **options):
    result = subprocess.run(command, input=stdin, capture_output=True, text=True, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    directory = tmp_path_factory.mktemp("dist")
    run_command(ROOT / "scripts/package", directory)
    return directory


@pytest.fixture(scope="module")
def source_prefix(tmp_path_factory):
    """Follows the manual, which installs to ~/.local and builds an example against that."""
    home = tmp_path_factory.mktemp("home")
    shutil.rmtree(ROOT / "build/examples", ignore_errors=True)
    for command in list_commands("checkout"):
        run_command("bash", "-c", command, cwd=ROOT, env={**os.environ, "HOME": str(home)})
    shutil.rmtree(ROOT / "build/examples")  # Its CMake cache refers to `home`.
    return home / ".local"


@pytest.fixture(scope="module")
def deb_prefix(dist, tmp_path_factory):
    directory = tmp_path_factory.mktemp("deb")
    run_command("dpkg-deb", "--extract", *dist.glob("*.deb"), directory)
    return directory / "usr"


@pytest.fixture(scope="module")
def tarball_prefix(dist, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("a tarball")
    run_command(
        "tar", "--extract", "--strip-components=1", "--file", *dist.glob("*.tar.gz"), cwd=prefix
    )
    return prefix


@pytest.fixture(scope="module")
def fetch_content_build(tmp_path_factory):
    """The build directory of a project that fetches the working tree from a local git URL."""
    origin, project = tmp_path_factory.mktemp("origin"), tmp_path_factory.mktemp("project")
    git = ["git", f"--git-dir={origin}", f"--work-tree={ROOT}"]
    run_command("git", "init", "--bare", "--initial-branch=main", origin)
    run_command(*git, "add", "--all", cwd=ROOT)
    run_command(
        *git, "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "All"
    )
    (project / "CMakeLists.txt").write_text(FETCH_CONTENT_PROJECT.format(url=origin.as_uri()))
    shutil.copy(ROOT / "examples/wordcount.cpp", project)
    options = *UNOPTIMISED, "-DMILLRACE_PRECOMPILE_HEADERS=ON"
    run_command("cmake", "-S", project, "-B", project / "build", *options)
    run_command("cmake", "--build", project / "build")
    return project / "build"


@pytest.fixture(scope="module")
def clone_prefix(fetch_content_build, tmp_path_factory):
    """Installs the clone that FetchContent made, which saves building the library once more."""
    prefix = tmp_path_factory.mktemp("cloned")
    run_command("cmake", fetch_content_build, "-DMILLRACE_INSTALL=ON")
    run_command("cmake", "--build", fetch_content_build)
    run_command("cmake", "--install", fetch_content_build, "--prefix", prefix)
    return prefix


@pytest.fixture(params=["source_prefix", "deb_prefix", "tarball_prefix", "clone_prefix"])
def prefix(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def build_example(tmp_path_factory):
    """Returns a function that builds the installed `wordcount` example, once for each prefix."""

    @cache
    def build_against(prefix):
        source, build = prefix / "share/doc/millrace/examples", tmp_path_factory.mktemp("example")
        run_command(
            "cmake", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}", *UNOPTIMISED
        )
        run_command("cmake", "--build", build, "--target", "wordcount")
        return build / "wordcount"

    return build_against


@pytest.fixture(scope="module")
def minimal_debian():
    """A cached Debian 12 root file system with no compiler, from this machine's apt mirror."""

    def bootstrap(directory):
        query = "apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"
        mirror = run_command(*query, "Release: bookworm", "Component: main").split()[0]
        directory.mkdir()
        run_command(
            *AS_ROOT, "debootstrap", "--variant=minbase", "bookworm", directory / "root", mirror
        )

    return get_cached_path("debian-12-minbase", bootstrap) / "root"


def resolve_libraries(program):
    return {
        name: Path(path)
        for name, path in re.findall(r"(\S+) => (.+) \(", run_command("ldd", program))
    }


def test_fetch_content_builds_a_users_job(fetch_content_build):
    assert run_command(fetch_content_build / "wordcount", stdin=TEXT) == COUNTS


def test_the_command_counts_with_its_own_library(prefix):
    command = prefix / "bin/millrace"
    assert run_command(command, "count", stdin=TEXT) == COUNTS
    (library,) = (path for name, path in resolve_libraries(command).items() if "millrace" in name)
    assert library.is_relative_to(prefix)


def test_the_command_screens(prefix, write):
    arguments = "screen", "--terms", write("terms.txt", "Free Gift\n"), "--by", "term"
    assert (
        run_command(prefix / "bin/millrace", *arguments, stdin=TEXT, status=1) == "Free Gift\t1\n"
    )


def test_the_examples_build_on_their_own(prefix, build_example):
    assert run_command(build_example(prefix), stdin=TEXT) == COUNTS


def test_a_package_runs_on_hadoop_without_compiling_the_adapter(tarball_prefix, deb_prefix, write):
    (jar,) = (tarball_prefix / "lib").glob("*.jar")
    assert (deb_prefix / "lib" / jar.name).read_bytes() == jar.read_bytes()
    text = write("text.txt", TEXT)
    command = tarball_prefix / "bin/millrace", "count", "--engine", "hadoop", text
    environment = {**os.environ, "XDG_CACHE_HOME": str(text.parent / "cache")}
    assert (
        run_command(*command, "--hadoop-classpath", hadoop.get_libraries(), env=environment)
        == COUNTS
    )
    assert not (text.parent / "cache").exists()


def test_the_packages_and_a_users_job_run_on_minimal_debian(
    dist, deb_prefix, tarball_prefix, build_example, minimal_debian, tmp_path
):
    build_packages, install_deb, install_tarball = list_commands("packages")
    assert build_packages == "scripts/package"  # The `dist` fixture has run this command.
    home, mount_point = tmp_path / "home", tmp_path / "mount"
    mount_point.mkdir()
    shutil.copytree(dist, home / "dist")
    shutil.copy(build_example(deb_prefix), home / "deb_job")
    shutil.copy(build_example(tarball_prefix), home / "tarball_job")
    # The tarball goes first, before apt installs any dependency of the .deb. Each job's search
    # path names the prefix that it was linked against, so that path becomes a symbolic link.
    script = f"""
        count_words() {{ echo -n {shlex.quote(TEXT)} | "$@" >&3; }}
        link_prefix() {{ mkdir -p "$(dirname "$2")"; ln -s "$1" "$2"; }}

        {install_tarball}
        link_prefix ~/.local {shlex.quote(str(tarball_prefix))}
        count_words ~/.local/bin/millrace count
        count_words ./tarball_job

        apt-get update
        {install_deb}
        link_prefix /usr {shlex.quote(str(deb_prefix))}
        count_words /usr/bin/millrace count
        count_words ./deb_job

        apt-get purge millrace
        find /usr/{{bin,include,lib,share}} -maxdepth 3 -name '*millrace*' >&3
    """
    command = "unshare", "--mount", "bash", "-ec", RUN_IN_OVERLAY, "bash"
    assert (
        run_command(*AS_ROOT, *command, minimal_debian, home, script, cwd=mount_point) == COUNTS * 4
    )


def test_the_deb_names_the_libraries_that_it_needs(dist):
    dependencies = run_command("dpkg-deb", "--field", *dist.glob("*.deb"), "Depends")
    assert "libicu" in dependencies
    assert "libarchive13" in dependencies


def test_the_installed_manual_has_every_page_that_it_links_to(source_prefix):
    pages = list((source_prefix / "share/doc/millrace").glob("**/*.md"))
    assert pages
    assert not [link for page in pages for link in find_broken_links(page) if link.endswith(".md")]


def test_the_tarball_needs_only_glibc(tarball_prefix):
    libraries = resolve_libraries(tarball_prefix / "bin/millrace")
    outside = {name for name, path in libraries.items() if not path.is_relative_to(tarball_prefix)}
    assert "libc.so.6" in outside
    assert outside <= {"libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1"}


def test_every_library_in_the_tarball_has_its_notice(tarball_prefix):
    packages = [path.name for path in (tarball_prefix / "share/doc/millrace/third-party").iterdir()]
    assert "python3-jieba" in packages
    assert b"IPADIC" in (tarball_prefix / "share/doc/millrace/third-party/libicu-dev").read_bytes()
    owned_files = run_command("dpkg", "--listfiles", *packages).splitlines()
    covered = {Path(path).name.partition(".")[0] for path in owned_files if ".so" in path}
    bundled = {path.name.partition(".")[0] for path in (tarball_prefix / "lib/millrace").iterdir()}
    assert bundled and bundled <= covered


def test_the_deb_bundles_only_the_cpp_runtime_with_its_licence(deb_prefix):
    bundled = {path.name for path in (deb_prefix / "lib/millrace").iterdir()}
    assert bundled == {"libgcc_s.so.1", "libstdc++.so.6"}
    for package in ("libgcc-s1", "libstdc++6"):
        notice = (deb_prefix / "share/doc/millrace/third-party" / package).read_text()
        assert "Runtime Library Exception" in notice and "GNU GENERAL PUBLIC LICENSE" in notice


def test_the_manual_page_has_every_option(source_prefix):
    page = source_prefix / "share/man/man1/millrace.1"
    assert subprocess.run(["groff", "-man", "-ww", "-z", page], capture_output=True).stderr == b""
    text = run_command("groff", "-man", "-Tascii", "-P-cbou", "-rLL=200n", page)
    for command in ("count", "wordcount", "screen"):
        usage = run_command(source_prefix / "bin/millrace", command, "--help")
        for line in usage.splitlines():
            if line.lstrip().startswith(("-", "millrace")):
                assert line.strip().split("  ")[0] in text


def complete_in_bash(share, line):
    script = (
        'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _millrace; echo ${COMPREPLY[@]}'
    )
    completion = share / "bash-completion/completions/millrace"
    return run_command("bash", "-c", script, completion, *line.split(" ")).split()


def complete_in_fish(share, line):
    script = "source $argv[1]; complete --do-complete $argv[2]"
    candidates = run_command(
        "fish", "-N", "-c", script, share / "fish/vendor_completions.d/millrace.fish", line
    )
    return [candidate.partition("\t")[0] for candidate in candidates.splitlines()]


@pytest.mark.parametrize("complete", [complete_in_bash, complete_in_fish])
def test_completions_list_commands_options_and_choices(source_prefix, complete):
    share = source_prefix / "share"
    assert complete(share, "millrace wo") == ["wordcount"]
    assert complete(share, "millrace count --thr") == ["--threads"]
    assert complete(share, "millrace screen --pat") == ["--patterns"]
    assert sorted(complete(share, "millrace count --sort ")) == ["count", "word"]


def test_the_zsh_completion_describes_the_options(source_prefix):
    # Zsh completes only on a terminal, so this prints what the script passes to `_arguments`.
    script = '_arguments() print -rl -- "$@"; words=(millrace count -); CURRENT=3; source $0'
    completion = source_prefix / "share/zsh/vendor-completions/_millrace"
    specifications = run_command("zsh", "-fc", script, completion)
    assert re.search(r"^\*--sort\[.+\]:.+:\(word count\)$", specifications, re.MULTILINE)
    assert re.search(r"^\*--temp-dir\[.+\]:DIR:_files$", specifications, re.MULTILINE)


def test_the_run_script_preserves_working_directory_streams_and_exit_status(tmp_path, write):
    write("a file.txt", "free\n")
    script = ROOT / "scripts/run"
    assert (
        run_command(script, "count", "a file.txt", "-", stdin="gift, free\n", cwd=tmp_path)
        == COUNTS
    )
    assert run_command(script, "count", "missing.txt", cwd=tmp_path, status=2) == ""


def test_configuring_requires_the_pinned_dictionary(write, tmp_path):
    def get_configure_error(*options):
        command = "cmake", "-S", ROOT, "-B", tmp_path / "build", *UNOPTIMISED, *options
        environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path)}
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert result.returncode != 0
        return result.stderr

    assert "python3 -m pip download" in get_configure_error()
    assert "SHA-256" in get_configure_error(f"-DMILLRACE_CUTWORD_WHEEL={write('a.whl', 'zorp')}")


def test_the_run_script_builds_everything_that_cmake_installs(tmp_path):
    build = ROOT / "build/release"
    shutil.rmtree(build / "manual", ignore_errors=True)
    (build / "to-install/millrace").unlink(missing_ok=True)
    run_command(ROOT / "scripts/run", "--version")
    run_command("cmake", "--install", build, "--prefix", tmp_path)
    assert run_command(tmp_path / "bin/millrace", "count", stdin=TEXT) == COUNTS


@pytest.mark.parametrize(
    ("program", "version_output", "requirement", "version"),
    [
        ("g++", "12.2.0", "GCC 16", "12.2.0"),
        ("cmake", "cmake version 3.25.1", "CMake 4.4", "3.25.1"),
        ("python3", "Python 3.9.2", "Python 3.15", "3.9.2"),
        ("java", "openjdk 17.0.15 2025-04-15", "Java 25", "17.0.15"),
        ("mvn", "3.8.7", "Maven 3.10", "3.8.7"),
    ],
)
def test_a_script_names_the_tool_that_is_too_old(
    write, program, version_output, requirement, version
):
    path = write(program, f"#!/bin/sh\necho {version_output}\n")
    path.chmod(0o755)
    environment = {**os.environ, "CXX": "", "PATH": f"{path.parent}:{os.environ['PATH']}"}
    command = ROOT / "scripts/package", path.parent
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 2
    assert f"{requirement} or later is required, but {path} is version {version}" in result.stderr
