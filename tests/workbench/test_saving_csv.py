"""CSV from the window has the byte-order mark that Excel needs, and CSV from the command line has none."""

import codecs

import numpy as np
import pytest

from tests.helpers.tables import SAMPLES
from workbench.cli.export import export_to
from workbench.dialogs.export import ExportDialog
from workbench.dialogs.scoring import score
from workbench.exports.offers import OFFERS
from workbench.inspector.rows import save_rows


@pytest.mark.parametrize(("name", "mark"), [("leaves", codecs.BOM_UTF8), ("sql", b""), ("json", b"")])
def test_an_export_is_the_command_line_s_with_a_mark_if_it_is_csv(app, tmp_path, name, mark):
    app.grow("Weather")
    dialog = ExportDialog(app.window, app.models)
    dialog.open()
    dialog.formats.setCurrentRow(list(OFFERS).index(name))
    app.settle()
    app.click(dialog.ok)
    saved = tmp_path / f"window{OFFERS[name].suffix}"
    app.save_as(saved)
    export_to(app.study, name, tmp_path / "command")
    plain = (tmp_path / "command").read_bytes()
    assert plain[:1].isascii()
    assert saved.read_bytes() == mark + plain


def test_scored_files_rows_and_plots(app, tmp_path):
    app.grow("Weather")
    score(app.window, app.models, "tree", SAMPLES / "weather.csv", tmp_path / "scored.csv")
    save_rows(app.window, app.models.jobs, app.study.dataset, np.arange(3))
    app.save_as(tmp_path / "rows.csv")
    app.curve.chart._ask_to_save("csv")
    app.save_as(tmp_path / "plot.csv")
    for name, first in (("scored", b"outlook,"), ("rows", b"outlook,"), ("plot", b"series,")):
        assert (tmp_path / f"{name}.csv").read_bytes().startswith(codecs.BOM_UTF8 + first)
