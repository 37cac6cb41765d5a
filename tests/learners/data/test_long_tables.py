"""What only matters when a table comes in many batches."""

import subprocess
import sys
import threading

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest
from numpy.testing import assert_array_equal

from learners.data import reader
from learners.data.columns import encoding
from learners.data.files import arff, gathering
from learners.data.reader import preview, read_table
from learners.data.refusals import TooBig
from learners.data.schema import Kind
from learners.support.errors import Cancelled, Refusal

pytestmark = pytest.mark.usefixtures("small_blocks")
ROWS = 12_000


def table(last="7,2.5,a"):
    rows = (f"{row * 7 % 13},{'' if row % 50 == 9 else row / 4},{'abc'[row % 3]}\n" for row in range(ROWS))
    return "n,x,y\n" + "".join(rows) + last + "\n"


@pytest.mark.parametrize(
    "last", ["7,2.5,a", "7.5,inf,new", "007,oops,A", '7,"1,234.5", a', "NA,-999,", "$7,1e5,a", "Total,5,"]
)
def test_a_late_surprise_is_read_as_in_a_short_table(read, monkeypatch, last):
    packed = []
    monkeypatch.setattr(encoding, "_ROWS_WORTH_THREADS", 1000)
    monkeypatch.setattr(reader, "Packer", lambda *given, real=reader.Packer: packed.append(1) or real(*given))
    long = read(table(last), missing=["-999"])
    monkeypatch.setattr(reader, "_LONG_TABLE_SHARE", 0)
    short = read(table(last), missing=["-999"])
    assert packed == [1]
    assert (long.schema, long.notes) == (short.schema, short.notes)
    assert_array_equal(long.values, short.values)


@pytest.mark.parametrize("last", [7, None, 10**17])
def test_long_parquet_is_read_as_its_csv_is(write, tmp_path, last):
    generator, rows = np.random.default_rng(0), 30_000
    columns = {
        "whole": [*generator.integers(-1000, 1000, rows - 1).tolist(), last],
        "float": pa.array(generator.normal(size=rows), mask=generator.random(rows) < 0.1),
        "narrow": generator.normal(size=rows).round(2).astype(np.float32),
        "infinite": np.append(generator.normal(size=rows - 1), np.inf),
        "word": generator.choice(["a", "b"], rows),
    }
    pyarrow.parquet.write_table(pa.table(columns), tmp_path / "a.parquet")
    pyarrow.csv.write_csv(pa.table(columns), tmp_path / "a.csv")
    stored, written = (read_table(tmp_path / name, missing=["-999"]) for name in ("a.parquet", "a.csv"))
    assert stored.schema == written.schema
    assert_array_equal(stored.values, written.values)


@pytest.mark.parametrize(
    "last", ["1,'?'", "2,'it\\'s'", "?, b c % remark", "{0 3}", "4 ,'b c'", "\n5,?", "6,?\xa0"]
)
def test_plain_arff_blocks_are_read_as_the_others_are(read, monkeypatch, last):
    labels = ["a", "'b c'", "?"]
    rows = "".join(f"{row / 4 if row % 7 else '?'},{labels[row % 3]}\n" for row in range(ROWS))
    text = f"@relation r\n@attribute x real\n@attribute y {{a,'b c'}}\n@data\n{rows}{last}\n{rows}"
    taken = []
    monkeypatch.setattr(
        arff, "_as_csv", lambda *given, real=arff._as_csv: taken.append(real(*given)) or real(*given)
    )
    fast = read(text)
    with pytest.raises(Refusal, match=f"Line {text.count(chr(10)) + 1} has 3 values"):
        read(text + "1,a,a\n")
    monkeypatch.setattr(arff, "_as_csv", lambda *_: None)
    slow = read(text)
    assert any(taken)
    assert (fast.schema, fast.notes) == (slow.schema, slow.notes)
    assert_array_equal(fast.values, slow.values)


def test_a_sample_is_uniform_ordered_and_repeatable(read):
    text = "x,y\n" + "".join(f"{row}.5,a\n" for row in range(ROWS))
    sample = read(text, sample=1000)
    drawn = sample.values[0]
    assert len(drawn) == 1000
    assert (np.diff(drawn) > 0).all()
    assert np.abs(np.histogram(drawn, 4, (0, ROWS))[0] - 250).max() < 50
    assert "1,000 of the 12,000 rows" in sample.notes[0]
    assert_array_equal(read(text, sample=1000).values[0], drawn)
    assert (read(text, sample=1000, sample_seed=1).values[0] != drawn).any()
    assert read(text, sample=10**9).rows == ROWS


def test_a_table_too_big_for_memory_offers_a_sample_that_fits(read, monkeypatch):
    monkeypatch.setattr(gathering, "free_memory", lambda: 200_000)
    with pytest.raises(TooBig, match="sample=") as refusal:
        read(table())
    assert read(table(), sample=refusal.value.sample).rows == refusal.value.sample


def test_progress_rises_to_one(read):
    shares = []
    read(table(), progress=shares.append)
    assert shares == sorted(shares)
    assert len(shares) > 10
    assert shares[-1] == 1


@pytest.mark.parametrize("when", [0.2, 0.75])
def test_cancelling_leaves_no_thread(read, when):
    def cancel(share):
        if share > when:
            raise Cancelled

    threads = threading.active_count()
    with pytest.raises(Cancelled) as still_held:
        read(table(), progress=cancel)
    assert threading.active_count() == threads, still_held


def test_a_preview_reads_only_the_start_and_collects_questions(write):
    start = preview(write("day;x\n" + "03/04/2025;1\n" * ROWS + "too;many;fields\n"), rows=50)
    assert (start.dataset.rows, start.separator) == (50, ";")
    assert [question.column for question in start.questions] == ["day"]
    assert start.dataset.cell(0, 0) == "03/04/2025"


def test_a_wide_table(write):
    values = np.random.default_rng(0).integers(0, 999, (5, 1500)) / 4
    lines = [",".join(f"x{column}" for column in range(1500)), *(",".join(map(str, row)) for row in values)]
    dataset = read_table(write("\n".join(lines)))
    assert {column.kind for column in dataset.schema} == {Kind.NUMERIC}
    assert_array_equal(dataset.values, values.T)


def test_light_imports(write):
    path = write("id,día,x,y\n" + "".join(f'T{row},2024-01-02,"$1,{row:03}.5", ä\n' for row in range(30)))
    code = f"""if True:
        import sys, workbench.cli.inspect
        assert not {{"numpy", "pyarrow"}} & set(sys.modules)
        from learners.data.description import describe
        from learners.data.reader import read_table
        describe(read_table({str(path)!r}, missing=["?"]))
        assert not {{"pandas", "scipy", "sklearn", "numba"}} & set(sys.modules)"""
    subprocess.run([sys.executable, "-X", "utf8", "-c", code], check=True)
