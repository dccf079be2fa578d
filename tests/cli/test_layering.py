"""Each directory includes only the layers that precede it in docs/architecture.md."""

import re
import subprocess

import pytest

from tests.conftest import BUILD, ROOT

LAYERS = re.findall(r"^\| `src/(\w+)/`", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)


def find_includes(directory):
    """Yields each source below `directory` with each project header that it includes by path."""
    for source in (ROOT / directory).rglob("*"):
        if source.suffix in (".h", ".cpp"):
            for header in re.findall(r'^#include "(.+/.+)"', source.read_text(), re.MULTILINE):
                if (ROOT / "src" / header).exists():
                    yield source.relative_to(ROOT), header


def test_every_directory_of_src_is_a_layer():
    assert {path.name for path in (ROOT / "src").iterdir() if path.is_dir()} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_includes_no_later_layer(layer):
    includes = list(find_includes(f"src/{layer}"))
    later_layers = tuple(f"{name}/" for name in LAYERS[LAYERS.index(layer) + 1 :])
    assert includes
    assert [include for include in includes if include[1].startswith(later_layers)] == []


@pytest.mark.parametrize("directory", ["include", "cli", "examples"])
def test_public_code_includes_no_internal_header(directory):
    assert list(find_includes(directory)) == []


@pytest.mark.parametrize("job", ["count", "screen"])
def test_built_in_mappers_and_reducers_do_not_include_the_engine(job):
    for source, header in find_includes(f"src/jobs/{job}"):
        if source.name != f"{job}.cpp":  # This file runs in the submitting process.
            allowed = (
                r"jobs/.*|base/(messages|unicode/(ascii|code_points)).h|formats/output_format.h"
            )
            assert re.fullmatch(allowed, header), source


def test_the_library_exports_only_what_the_public_headers_name():
    headers = "".join(header.read_text() for header in (ROOT / "include").rglob("*.h"))
    command = "nm", "--dynamic", "--defined-only", "--demangle", BUILD / "src/libmillrace.so"
    symbols = subprocess.check_output(command, text=True).splitlines()
    assert symbols
    for symbol in symbols:
        name = re.search(r"millrace::(?:detail::)?(\w+)", symbol)
        assert name and re.search(rf"\b{name[1]}\b", headers), symbol


def test_the_engine_knows_no_application():
    sources = [*(ROOT / "src/engine").rglob("*.*"), *(ROOT / "src/runner").rglob("*.cpp")]
    application_header = re.compile(r"#include (<millrace/(count|screen|phrases)\.h|\"text/)")
    assert [source for source in sources if application_header.search(source.read_text())] == []


def test_every_library_that_is_loaded_on_demand_is_shipped():
    row = r'\{("lib[^"]+", "[^"]+")\}'
    listed = set(re.findall(row, (ROOT / "src/base/on_demand_libraries.h").read_text()))
    sources = [path for path in (ROOT / "src").rglob("*.*") if path.suffix in (".h", ".cpp")]
    text = "".join(path.read_text() for path in sources if path.parent.name != "database")
    loaded = set(re.findall(rf"SharedLibrary \w+{row}", text))
    assert loaded
    assert loaded <= listed
