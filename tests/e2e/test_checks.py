"""The checks that guard the project refuse what they should: the table of includes, and the ban on quiet skips."""
import os
import platform
import re
import shutil
import sys
from pathlib import Path

import pytest

from support import paths
from support.program import Program


@pytest.fixture
def check_includes(tmp_path):
    def check(path, line, status):
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).write_text(f"#include <stdio.h>\n{line}\n")
        return Program(sys.executable)(paths.ROOT / "scripts/check-includes", path, cwd=tmp_path, status=status).stderr

    return check


@pytest.mark.parametrize("folder, line", [
    ("dissectors/", '#include "lib/base/error.h"'),
    ("lib/analysis/", '#include "lib/capture/source.h"'),
    ("lib/analysis/", '  #  include <cli/options.h>'),
    ("lib/analysis/", '#include "../capture/source.h"'),
    ("lib/analysis/", '#include "lib/base/../capture/source.h"'),
    ("lib/base/", '#include "dissectors/dissect.h"'),
    ("plugins/wireshark/", '#include "lib/alert/engine.h"'),
    ("cli/", '#include "tests/fuzz/input.h"'),
])
def test_a_forbidden_include_is_refused(check_includes, folder, line):
    header = re.search(r'[<"](.*)[>"]', line)[1]
    assert check_includes(f"{folder}a/b.c", line, status=1) == f"{folder}a/b.c:2: {folder} may not include {header}\n"


@pytest.mark.parametrize("path, header", [("lib/analysis/qp/a.c", "lib/base/error.h"), ("cli/a.c", "cli/b.h"),
                                          ("lib/base/a.h", "dissectors/bytes.h"), ("tests/a.c", "cli/b.h")])
def test_an_allowed_include_passes(check_includes, path, header):
    assert check_includes(path, f'#include "{header}"', status=0) == ""


def test_a_folder_outside_the_table_is_refused(check_includes):
    assert "its folder is not in the table" in check_includes("lib/new/a.c", "", status=1)


def test_the_build_found_every_optional_library():
    """Without one, CMake leaves out a feature, the plugin or test programs, and so their tests do not even skip."""
    cache = (paths.BUILD / "CMakeCache.txt").read_text()
    searched = re.findall(r"^(\w+)_FOUND:INTERNAL=(.*)$", cache, re.MULTILINE)
    assert ("GLIB", "1") in searched
    missing = {name for name, found in searched if found != "1"}
    missing |= set(re.findall(r"^(?!CMAKE_|pkgcfg_|ZLIB_LIBRARY_DEBUG)(\w+):\w+=.*-NOTFOUND$", cache, re.MULTILINE))
    if platform.machine() not in ("x86_64", "aarch64"):
        missing.discard("ISAL")  # not packaged there
    if missing:
        pytest.skip(f"CMake did not find {', '.join(sorted(missing))}")


@pytest.mark.parametrize("source, is_a_limit", [
    ("def test(): pytest.skip('needs a tool')", False),
    ("@pytest.mark.skipif(True, reason='needs a tool')\ndef test(): pass", False),
    ("@pytest.fixture\ndef tool(): pytest.importorskip('no_such_module')\ndef test(tool): pass", False),
    ("pytest.importorskip('no_such_module')", False),
    ("def test(): pytest.skip(limits.NO_NAMESPACES)", True),
    ("@pytest.mark.skipif(True, reason=limits.SANITIZED)\ndef test(): pass", True),
], ids=["skip", "skipif", "fixture", "module", "limit", "marked limit"])
@pytest.mark.parametrize("required", ["", "1"])
def test_a_missing_tool_fails_where_tools_are_required(tmp_path, source, is_a_limit, required):
    here = Path(__file__).parent
    shutil.copy(here / "conftest.py", tmp_path)
    (tmp_path / "test_it.py").write_text(f"import pytest\nfrom support import limits\n{source}\n")
    env = {"IBSCOPE_REQUIRE_TOOLS": required, "PYTHONPATH": os.fspath(here), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    result = Program(sys.executable)("-m", "pytest", "-q", cwd=tmp_path, env=env, status=None)
    if required and not is_a_limit:
        assert result.status in (1, 2) and "IBSCOPE_REQUIRE_TOOLS forbids" in result.stdout
    else:
        assert result.lines[-1].startswith("1 skipped in")
