"""No header row becomes an entry or a pair, and no first entry is lost as a header."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar.errors import UserError
from sidecar.lists.entries import ListKind
from sidecar.lists.exchange import read_entries
from sidecar.logs.pairs import read_pairs

ROWS, PAIRS = "walet,wallet\n篮牙,蓝牙\n", [("walet", "wallet"), ("篮牙", "蓝牙")]
READERS = {
    "pinned": lambda path: [(each.term, each.to) for each in read_entries(path, ListKind.PINNED)],
    "blocked": lambda path: [(each.term, each.to) for each in read_entries(path, ListKind.BLOCKED)],
    "pairs": lambda path: [pair[:2] for pair in read_pairs(path)],
}


@pytest.fixture(params=[(reader, form) for reader in READERS for form in ("csv", "tsv")], ids=str)
def read(request, tmp_path):
    reader, form = request.param

    def read(content):
        (path := tmp_path / f"file.{form}").write_text(
            content.replace(",", "\t") if form == "tsv" else content
        )
        return READERS[reader](path)

    return read


def terms(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    return [each.term for each in read_entries(tmp_path / name, ListKind.WHITELIST)]


def test_a_header_of_usual_words_tells_the_columns(read):
    headers = """错误词,正确词|wrong,right|Misspelling,Correct spelling|incorrect,correct|纠错前,纠错后
        |錯誤,正確|原词,纠正词|誤,正|修正前,修正後|source,target|bad_query,good_query|WrongWord,RightWord
        |from,to|错词（必填）,正确写法*|query,correction|搜索词,建议词|Typos,Fixes"""
    for header in map(str.strip, headers.split("|")):
        assert read(f"{header}\n{ROWS}") == PAIRS, header
        swapped = "".join(",".join(line.split(",")[::-1]) + "\n" for line in [header, *ROWS.split()])
        assert read(swapped) == PAIRS, header


def test_a_translated_or_repeated_header_is_no_entry(read):
    assert read(f"错误词,正确词\nwrong,right\n{ROWS}") == PAIRS
    assert read(f"wrong,right\n{ROWS}" * 2) == PAIRS * 2


def test_any_other_header_is_refused_with_the_fix(read):
    headers = """falsch,richtig|faute,correction|오타,정답|Column1,Column2|列1,列2|A,B|word,word
        |顾客打的,应该是|wrong product title,right product title|what they type,what we show"""
    for header in map(str.strip, headers.split("|")):
        with pytest.raises(UserError, match=r"line 1: .* looks like a header: write the header `t"):
            read(f"{header}\n{ROWS}")


def test_a_first_entry_is_not_taken_for_a_header(read):
    entries = """form,from|qeury,query|wrnog,wrong|兰芽,蓝牙|lanya,蓝牙|とうきょう,東京
        |new balence,new balance|天气北京,北京天气|tv,tv stand|原神,元神"""
    for entry in map(str.strip, entries.split("|")):
        assert read(f"{entry}\n{ROWS}") == [tuple(entry.split(",")), *PAIRS], entry
    assert read(f"term,to\nwrong,right\n{ROWS}") == [("wrong", "right"), *PAIRS]
    assert read("billfold,wallet\nsneakers,trainers\n")[0] == ("billfold", "wallet")


@given(st.lists(st.text("abcdefgh", min_size=4, max_size=9), min_size=1, max_size=5, unique=True))
def test_a_file_of_slips_with_no_header_is_read_whole(tmp_path_factory, words):
    path = tmp_path_factory.getbasetemp() / "slips.csv"
    path.write_text("".join(f"{word[1:]},{word}\n" for word in words))
    assert all(read(path) == [(word[1:], word) for word in words] for read in READERS.values())


@pytest.mark.parametrize(
    "header", ["term", "Keywords", "品牌", "白名单词", "Brand name", "単語", "Ours\n\nword"]
)
def test_a_header_over_one_column(tmp_path, header):
    assert terms(tmp_path, "t.csv", f"{header}\nflickr\n语雀\n") == ["flickr", "语雀"]


@pytest.mark.parametrize(
    "name, header",
    [
        ("t.txt", "白名单"),
        ("t.txt", "Words to keep"),
        ("t.csv", "不纠错的词"),
        ("t.csv", "Our brands"),
        ("t.csv", "lyft\nname"),
    ],
)
def test_a_line_that_may_be_a_header_or_a_term_is_refused(tmp_path, name, header):
    with pytest.raises(UserError, match=r"header.*`term`"):
        terms(tmp_path, name, f"{header}\nflickr\n")
    assert terms(tmp_path, name, f"term\n{header}\nflickr\n") == [*header.split("\n"), "flickr"]


@pytest.mark.parametrize("name", ["t.txt", "t.csv"])
def test_terms_with_no_header_are_all_read(tmp_path, name):
    for first in ("语雀", "英语", "Brand X", "New Balance"):
        listed = [first, "flickr", "lyft", "tumblr", "query", "x1"]
        assert terms(tmp_path, name, "\n".join(listed)) == listed


def test_a_separator_at_the_end_of_each_line_is_no_text(tmp_path):
    for header in ("keyword,\n", ""):
        assert terms(tmp_path, "t.csv", f"{header}flickr,\n语雀,\n") == ["flickr", "语雀"]
    (path := tmp_path / "pins.csv").write_text(ROWS.replace("\n", ",\n"))
    assert [read(path) for read in READERS.values()] == [PAIRS] * 3
