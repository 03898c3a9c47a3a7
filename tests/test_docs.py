"""Runs the Python examples of the README and the docs, a page at a time."""

import doctest
import re
from pathlib import Path

import pytest

from spacy_disfl.pipeline import component

ROOT = Path(__file__).parents[1]
PAGES = {
    str(page.relative_to(ROOT)): blocks
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if (blocks := re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S))
}


@pytest.mark.parametrize("page", PAGES)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for block in PAGES[page]:
        exec(compile(block, page, "exec"), namespace)


def test_the_components_docstring_runs():
    result = doctest.testmod(component)
    assert result.attempted and not result.failed
