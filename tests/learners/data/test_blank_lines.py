import gzip

import pytest

from learners import Refusal
from learners.data.files import blank_lines

ARFF = "@relation r\n@attribute x real\n@data\n1\n"


@pytest.fixture
def few_blank_lines(monkeypatch, small_blocks):
    monkeypatch.setattr(blank_lines, "MAX_BLANK_LINES", 2000)


def test_an_archive_of_a_billion_blank_lines_is_refused_at_once(read):
    with pytest.raises(Refusal, match=r"The first \d,\d+,\d+ lines of the file are almost all blank"):
        read(gzip.compress(b"\n" * 10**6) * 1000)


@pytest.mark.parametrize("head", ["x\n", "x,y\n1,2\n", ARFF])
@pytest.mark.parametrize(
    "blank", ["\r\n", " \t\n", ",\n", '""\n', "\u00a0\n", " " * 600 + "\n", "1\n" + "\n" * 500]
)
def test_blank_lines_of_any_kind_are_refused(read, few_blank_lines, head, blank):
    if head == ARFF and "," in blank:
        blank = " \n"
    with pytest.raises(Refusal, match="almost all blank"):
        read(head + blank * 5000)


def test_blank_lines_in_proportion_to_the_rows_are_skipped(read, few_blank_lines):
    assert read("x,y\n" + "1,2\n\n\n\n" * 5000 + ",\n" * 900).rows == 5000
