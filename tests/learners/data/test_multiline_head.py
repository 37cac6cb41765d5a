from learners.data.options import Pasted
from learners.data.reader import read_table


def test_a_cell_of_several_lines_near_the_top_is_not_taken_for_a_blank_line_under_a_title():
    text = 'name,kind\n"two\nlines",a\nw0,k0\nw1,k1\n' + "x,y\nz,w\n" * 9
    dataset = read_table(Pasted(text))
    assert ([column.name for column in dataset.schema], dataset.rows) == (["name", "kind"], 21)
