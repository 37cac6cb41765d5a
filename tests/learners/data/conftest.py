import pytest

from learners.data.files import streams
from learners.data.reader import read_table


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(write):
    return lambda content, **options: read_table(write(content), **options)


@pytest.fixture
def read_cells(read):
    """Read these cells as the column x of a tab-separated table."""
    return lambda cells, **options: read(
        "x\ty\n" + "".join(f"{cell}\t{'ab'[row % 2]}\n" for row, cell in enumerate(cells)), **options
    )


@pytest.fixture
def small_blocks(monkeypatch):
    """So that a table of a few thousand rows is read as a long one is."""
    monkeypatch.setattr(streams, "FIRST_BLOCK_BYTES", 700)
    monkeypatch.setattr(streams, "BLOCK_BYTES", 3000)
