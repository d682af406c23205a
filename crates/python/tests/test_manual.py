import re
import tomllib
from pathlib import Path

import gatta
from support import EXAMPLES, ROOT


def test_each_example_prints_what_is_shown(capsys):
    Path("examples").symlink_to(EXAMPLES)
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```\n\n```output\n(.*?)```", page, re.DOTALL)
    assert len(examples) == page.count("```python") > 0
    names = {}
    for code, shown in examples:
        exec(code, names)
        assert capsys.readouterr().out == shown


def test_the_wheel_has_the_crates_version_and_licence_and_is_typed():
    manifest = tomllib.loads((ROOT / "Cargo.toml").read_text())
    assert gatta.__version__ == manifest["package"]["version"]
    assert (ROOT / "crates/python/LICENSE").read_text() == (ROOT / "LICENSE").read_text()
    assert (Path(gatta.__file__).parent / "py.typed").is_file()
    assert ROOT not in Path(gatta.__file__).parents
