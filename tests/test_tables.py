import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import chamfer_eval as ce

POINTS = [[1.5, -2.25, 3], [4, 5.5, -6]]


def load(tmp_path, text, name="points.csv"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return ce.load(tmp_path / name)


@pytest.mark.parametrize(
    "text",
    [
        "Scan of room 2, 2024-01-05\n\nX (m),Y (m),Z (m)\n1.5,-2.25,3\n,,\n4,5.5,-6\n\n",
        'id,label,Z,Y,X\n7,"wall, north",3,-2.25,1.5\n9,,-6,5.5,4\n',
        ",x,y,z\n0,1.5,-2.25,3\n1,4,5.5,-6\n",
        ",0,1,2\n0,1.5,-2.25,3\n1,4,5.5,-6\n",
        '"Points:0","Points:1","Points:2"\n"1,5","-2,25","3"\n"4","5,5","-6"\n',
        "sep=;\nx;y;z;\n1,5;-2,25;3;\n4;5,5;-6;\n",
        "1.5\t-2.25\t3\ta wall\n4\t5.5\t-6\tfloor\n",
        "1.5, -2.25, 3\n4, 5.5, -6\n",
        "# x y z\n1.5 \N{MINUS SIGN}2.25 3  # the first\n# a remark\n4 5.5 \N{MINUS SIGN}6\n",
        "1\n1.5 -2.25 3 9\n1\n4 5.5 -6 9\n",
        "P1,1.5,-2.25,3\nP2,4,5.5,-6\n",
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_points(text, tmp_path):
    assert load(tmp_path, text).points.tolist() == POINTS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y,z\n(1.5),2,3\n4,5,6\n", r"line 2 has '\(1.5\)'"),
        ("n/a 2 3\n4 5 6\n", "line 1 has 'n/a'"),
        (",2,3\n4,5,6\n", "line 1 has ''"),
        ("1,2,3\n#N/A,2,3\n", "line 2 has '#N/A'"),
        ("1 2 3\n4 5 6 7 8 9\n", "line 2 has 6 columns"),
        ("1001 1.5 2 3\n1002 4 5 6\n1005 1 1 1\n1009 0 0 7\n", "counts the rows"),
        ("0,1,2\n1.5,2.5,3.5\n", "pandas"),
        ("1,234 5,678 9,012\n", "decimals or thousands"),
        ("x,y,z\n1,5,2,5,3,5\n", "names 3 columns"),
        ("time,a,b,c\n9,1,2,3\n", "which columns"),
        ("x,y,z,x\n1,2,3,4\n", "two columns"),
        ("x,y,z\n", "no rows"),
        ("2\n1 2 3\n\x1c7\n", "line 3 has 1 columns"),
    ],
)
def test_a_damaged_or_ambiguous_table_is_refused(text, cause, tmp_path):
    with pytest.raises(ce.InputError, match=cause):
        load(tmp_path, text)


@given(arrays(float, (3, 3), elements=st.floats(-1e30, 1e30)), st.sampled_from([" ", "\t", ",", ";", " , "]))
def test_text_keeps_every_bit(tmp_path_factory, points, delimiter):
    text = "\n".join(delimiter.join(map(repr, row)) for row in points.tolist())
    assert np.array_equal(load(tmp_path_factory.mktemp("table"), text).points, points)


def test_normals_are_read_by_name_or_by_their_length(tmp_path):
    assert load(tmp_path, "nz,ny,nx,x,y,z\n1,0,0,7,8,9\n").normals.tolist() == [[0, 0, 1]]
    assert load(tmp_path, "7 8 9 0 0.6 0.8\n").normals.tolist() == [[0, 0.6, 0.8]]
    assert load(tmp_path, "7 8 9 255 0 0\n").normals is None
