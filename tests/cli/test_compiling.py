"""What the compiler says about users' code: the samples in the docs, and classic mistakes."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PRELUDE = "#include <millrace/job.h>\n#include <millrace/text.h>\nnamespace mr = millrace;\n"

CLASSES = """
struct Words : mr::Mapper<std::string_view, std::uint64_t> { void map(mr::Line, Context&) {} };
struct Lengths : mr::Mapper<int, int> { void map(mr::Line, Context&) {} };
struct Vague : mr::Mapper<int, int> { void map(std::string_view, Context&) {} };
struct TakesInts : mr::Mapper<int, int> { void map(int, int, Context&) {} };
struct Swapped : mr::Reducer<std::uint64_t, std::string_view> {
  void reduce(std::uint64_t, Values&, Context&) {}
};
struct Mean : mr::Reducer<std::string_view, std::uint64_t, std::string_view, double> {
  void reduce(std::string_view, Values&, Context&) {}
};
struct ByNumber : mr::Partitioner<int> { unsigned partition(int, unsigned) { return 0; } };
class ProtectedCleanup : public Words { protected: void cleanup(Context&) {} };
struct SetupWithoutContext final : Words { void setup() {} };
struct Adds : mr::Combiner<std::uint64_t> { Value combine(Value a, Value b) { return a + b; } };
"""

pytestmark = pytest.mark.skipif(
    bool(os.environ.get("MILLRACE_SANITIZE")), reason="no sanitized code runs here"
)


def compiler_errors(source):
    command = [os.environ.get("CXX", "c++"), "-std=c++23", "-fsyntax-only", "-Wall", "-Werror"]
    command += [f"-I{ROOT}/include", "-xc++", "-"]
    result = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    return [line for line in result.stderr.splitlines() if "error" in line]


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ("job<Words>().reducer<Swapped>()", "takes other key or value types than the mapper"),
        ("job<Words>().combiner<Mean>()", "a combiner must write the same key and value types"),
        ("job<Words>().partitioner<ByNumber>()", "the partitioner's key type differs"),
        ("job<Words>().then(mr::job<TakesInts>())", "the next job's map must take"),
        ("job<Words, Lengths>()", "mappers must write the same key and value types"),
        ("job<Vague>()", "a mapper needs one map"),
        ("job<ProtectedCleanup>()", "cleanup must be public and take the context"),
        ("job<SetupWithoutContext>()", "setup must be public and take the context"),
        ("job<Words>().reducer<Adds>()", "a combiner changes its first argument"),
    ],
)
def test_types_that_disagree_are_one_error(job, message):
    errors = compiler_errors(f"{PRELUDE}{CLASSES}auto job = mr::{job};")
    assert len(errors) == 1, errors
    assert message in errors[0]


def samples_of(page):
    return re.findall(r"```cpp\n(.*?)```", page.read_text(), re.DOTALL)


PAGES = [page for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")] if samples_of(page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_on_a_page_compiles_as_one_file(page):
    assert compiler_errors(PRELUDE + "\n".join(samples_of(page))) == []


def test_public_headers_include_only_the_standard_library():
    for header in (ROOT / "include").rglob("*.h"):
        for included in re.findall(r"#include [<\"](.*)[>\"]", header.read_text()):
            assert re.fullmatch(r"[a-z_]+|millrace/.*", included), header
