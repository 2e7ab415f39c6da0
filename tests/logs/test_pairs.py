import pytest

from sidecar.errors import UserError
from sidecar.logs.pairs import read_pairs


def pairs(tmp_path, content, name="pairs.tsv"):
    (tmp_path / name).write_bytes(content.encode())
    return list(read_pairs(tmp_path / name))


@pytest.mark.parametrize(
    "content",
    [
        "lether bag\tleather bag\t1250\n篮牙\t蓝牙\n",
        "\ufeffTyped\tMeant\tCount\r\nlether\xa0bag \tleather bag\t1,250\r\n\r\n篮牙\t蓝牙\t\r\n",
        "From the shop\n\ncount\tcorrection\tquery\n1.25E+03\tleather bag\tlether bag\n1\t蓝牙\t篮牙",
        '"typed"\t"meant"\t"count"\n"lether bag"\t"leather bag"\t"1250.0"\n"篮牙"\t"蓝牙"\t"1"\n',
        "typed;meant;count\nlether bag;leather bag;1.250\n篮牙;蓝牙;1\n",
        "lether bag\tleather bag\t1250\n篮牙\t蓝牙\thomophone\n",
    ],
)
def test_pairs_read_the_same_however_they_were_saved(tmp_path, content):
    assert pairs(tmp_path, content) == [("lether bag", "leather bag", 1250), ("篮牙", "蓝牙", 1)]


def test_between_tabs_quotes_and_commas_are_the_searchers(tmp_path):
    content = '"lether bag"\t"leather bag"\n55" tv, wite\t55" tv, white\n'
    assert [pair[0] for pair in pairs(tmp_path, content)] == ['"lether bag"', '55" tv, wite']


@pytest.mark.parametrize(
    "content, message",
    [
        ("walet\twallet\nlamp\n", "line 2: expected what was typed, a tab"),
        ("typed\tmeant\tcount\nwalet\twallet\tmany\n", "line 2: many is no count"),
        ("typed\tmeant\n", "holds no pairs"),
        ("", "holds no pairs"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        pairs(tmp_path, content)


def test_queries_typed_as_meant_do_not_make_the_first_row_a_header(tmp_path):
    (path := tmp_path / "pairs.tsv").write_text("wlt\tpurse\nsofa\tcouch\n" + "red mug\tred mug\n" * 5)
    assert next(read_pairs(path)) == ("wlt", "purse", 1)
