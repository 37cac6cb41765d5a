"""The tree's pictures can go on a slide as they are."""

import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from tests.helpers.shown_trees import HARD_TREES, chain, grown, long_lists
from workbench.exports.tree_picture import tree_picture

pytestmark = pytest.mark.usefixtures("themed")


def texts_in(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_a_picture_has_its_title_legend_numbers_and_names_and_no_editing_marks():
    study = long_lists(6)
    plain = tree_picture(study.state, "svg")
    leaf = int(study.state.pruned.leaf_nodes[2])
    study.lock(leaf)
    assert tree_picture(study.state, "svg") == plain
    study.annotate(leaf, name="<b>Uptown & co")
    texts = texts_in(tree_picture(study.state, "svg"))
    event = study.state.target.classes[study.state.event]
    assert {f"How often y is {event}", f"y is {event}:", "<b>Uptown & co", *"123456"} <= set(texts)
    assert not any("leaves cut" in text for text in texts)


@pytest.mark.parametrize("shape", ["tree", "slide", "report"])
def test_the_key_spells_out_every_shortened_list(shape):
    towns = [f"Northridge-{code:03}" for code in range(200)] * 20
    frame = pd.DataFrame({"town": towns, "y": ["a" if town < "Northridge-060" else "b" for town in towns]})
    frame["noise"] = np.random.default_rng(0).random(len(frame))
    words = " ".join(texts_in(tree_picture(grown(frame, 2).state, "svg", shape)))
    key = words.partition("town, 60 categories: ")[2].partition("All rows")[0]
    assert " more" in words
    assert sorted(re.findall(r"Northridge-\d+", key)) == towns[:60]


@pytest.mark.parametrize("leaves", [1, 10, 70])
@pytest.mark.parametrize("make", HARD_TREES[1:3])
def test_a_slide_is_16_by_9(make, leaves):
    root = ElementTree.fromstring(tree_picture(make(leaves).state, "svg", "slide"))
    width, height = map(float, root.get("viewBox").split()[2:])
    assert width / height == pytest.approx(16 / 9, rel=1e-3)
    assert leaves > 10 or width <= 1280 * 1.25


def test_one_key_copies_the_picture(app):
    app.window.document.adopt(chain(4), None)
    app.settle()
    QApplication.clipboard().clear()
    app.press("Ctrl+Shift+C")
    assert QApplication.clipboard().image() == QImage.fromData(tree_picture(app.study.state, "png"))


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_a_browser_without_the_font_keeps_the_text_centred_and_sans_serif(tmp_path):
    svg = re.sub(
        r"font-family=\"'[^']*'", "font-family=\"'Absent'", tree_picture(chain(3).state, "svg").decode()
    )
    script = """
        const text = [...document.querySelectorAll("text")].find(one => one.textContent == "All rows");
        const words = text.getBoundingClientRect();
        const card = [...document.querySelectorAll("path, rect")].map(one => one.getBoundingClientRect())
            .find(box => box.width < 300 && box.top < words.top && box.bottom > words.bottom);
        const offset = (words.left + words.right - card.left - card.right) / 2;
        document.title = JSON.stringify([offset, getComputedStyle(text).fontFamily]);
    """
    page = tmp_path / "tree.html"
    page.write_text(f"<title></title>{svg[svg.index('<svg') :]}<script>{script}</script>", encoding="utf-8")
    options = ["--headless", "--no-sandbox", "--disable-background-networking", f"--user-data-dir={tmp_path}"]
    dom = subprocess.run(["chromium", *options, "--dump-dom", page.as_uri()], capture_output=True, timeout=90)
    offset, family = json.loads(re.search(r"<title>(.*?)</title>", dom.stdout.decode())[1])
    assert abs(offset) < 0.5
    assert family.endswith("sans-serif")
