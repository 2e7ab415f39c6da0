import pytest

from sidecar.files.counts import parse_count
from sidecar.times import parse_time


@pytest.mark.parametrize(
    "text",
    [
        "2026-01-13T12:00:00Z",
        "2026-01-13 21:00:00+09:00",
        "2026/1/13 12:00",
        "2026年1月13日 12:00",
        "13/01/2026 12:00",
        "1/13/2026 12:00 PM",
        "13.01.2026 12:00",
        "13 Jan 2026 12:00",
        "1768305600",
        "1768305600000",
        "46035.5",
        "Tue, 13 Jan 2026 12:00:00 GMT",
    ],
)
def test_one_moment_in_many_spellings(text):
    assert parse_time(text) == 1768305600


@pytest.mark.parametrize("text", ["01/02/2026", "12:00", "March", "Total", "", "2026-01-13 12:00 CST"])
def test_a_date_is_never_guessed(text):
    with pytest.raises(ValueError, match=r"day/month|no date|time zone"):
        parse_time(text)


@pytest.mark.parametrize("text", ["1250", "1,250", "1.250", "1\xa0250", "1250.0", "1.25E+03", "１２５０"])
def test_one_count_in_many_spellings(text):
    assert parse_count(text) == 1250


def test_a_small_average_is_not_none_and_a_gap_is_not_zero():
    assert [*map(parse_count, ["0.125", "0,2", "N/A", ""])] == [1, 1, None, None]
