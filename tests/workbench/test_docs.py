"""Runs every `sh` and `python` example in the manual. The README's `console` lines are what CI does."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from learners import Study, read_table
from tests.helpers.tables import SAMPLES
from workbench.cli import main

ROOT = SAMPLES.parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture
def files_that_the_examples_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "tree", raising=False)
    shutil.copytree(SAMPLES, "resources/samples")
    for name in ("loans.csv", "applicants.csv"):
        shutil.copy(SAMPLES / "credit-g.csv", name)
    Path("sales.csv").write_text("zip,spend,churned\n" + "10115,3.5,no\n20095,NA,yes\n" * 4)
    loans = read_table("loans.csv")
    others = [column.name for column in loans.schema if column.name not in ("duration", "purpose", "class")]
    study = Study(loans).grow("class", excluded=others, max_depth=3)
    study.save("loans.secateur")
    for name, file in (("json", "tree.json"), ("python", "tree.py"), ("onnx", "tree.onnx")):
        Path(file).write_bytes(study.export(name)[0])


@pytest.mark.usefixtures("themed", "files_that_the_examples_name")
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search("```(sh|python)", page.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_the_examples_run(page):
    names = {}
    for language, code in EXAMPLE.findall(page.read_text("utf-8")):
        assert language in ("sh", "python", "console")
        if language == "python":
            if "distributed" in code:
                pytest.importorskip("distributed", reason="Dask is not installed")
            exec(code, names)
        for line in code.splitlines() if language == "sh" else ():
            program, *words = shlex.split(line.split(" > ")[0], comments=True)
            assert (program, main(words)) == ("secateur", 0)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
