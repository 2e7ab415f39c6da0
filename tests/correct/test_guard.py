import pytest

from sidecar.correct.guard import identifier_spans
from sidecar.languages import languages_of


@pytest.mark.parametrize(
    ("text", "protected"),
    [
        ("A3_images v2.3 ERR4021", ["A3_images", "v2.3", "ERR4021"]),
        ("Node.js getUserName C++ C#", ["Node.js", "getUserName", "C++", "C#"]),
        ("see https://a.example/b --force", ["https://a.example/b", "--force"]),
        ("SLA reprot", ["SLA"]),
        ("5G路油器", ["5G"]),
        ("my-service wal-mounted", ["my-service"]),
        ("WIRELES MOUSE", []),
        ("plain Words", []),
    ],
)
def test_identifiers(text, protected):
    spans = identifier_spans(text, {"my", "service", "mounted"}.__contains__)
    assert [text[start:end] for start, end in spans] == protected


@pytest.mark.parametrize("text", ["Shit mug", "ＦＵＣＫ", "傻逼", "チンコ"])
def test_obscene(text):
    assert languages_of().is_obscene(text)


@pytest.mark.parametrize("text", ["shiitake", "Scunthorpe", "class", "パチンコ", "出口交易", "cocktail"])
def test_innocent_words_that_hold_an_obscene_one(text):
    assert not languages_of().is_obscene(text)
