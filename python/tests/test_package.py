import re
import subprocess
import sys
from pathlib import Path

import pytest

COMMAND = Path(sys.executable).with_name("belfrog")


def test_the_package_has_the_command():
    example = subprocess.run([COMMAND, "example", "cancer"], capture_output=True, check=True).stdout
    ran = subprocess.run([COMMAND, "run", "-"], input=example, capture_output=True, check=True)
    assert b"Bel(Has(Joe,cancer),0.01163)" in ran.stdout
    assert subprocess.run([COMMAND, "run", "-e", "expect Less(2,1)"], capture_output=True).returncode == 4


def test_importing_it_imports_no_library_of_frames():
    code = "import sys, belfrog; print([name for name in ('numpy', 'pandas', 'pyarrow') if name in sys.modules])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/serve.md", "python/README.md"])
def test_the_manual_s_examples_run(root, page, monkeypatch):
    examples = re.findall(r"^```python\n(.*?)^```$", (root / page).read_text(), re.DOTALL | re.MULTILINE)
    assert examples
    monkeypatch.chdir(root)
    monkeypatch.setenv("PATH", str(COMMAND.parent), prepend=":")
    names = {}
    for example in examples:
        exec(example, names)
