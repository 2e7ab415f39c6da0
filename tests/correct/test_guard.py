import pytest

from sidecar.corpus.build import build_snapshot
from sidecar.correct.corrector import Corrector
from sidecar.correct.guard import protected_spans
from sidecar.correct.rules import Rules
from sidecar.correct.suggestion import Codes, Policy
from sidecar.languages import languages_of


@pytest.mark.parametrize(
    ("text", "protected"),
    [
        ("A3_images v2.3 ERR4021", {"A3_images": "FIXED", "v2.3": "RESPACEABLE", "ERR4021": "RESPACEABLE"}),
        (
            "Node.js getUserName C++ C#",
            {"Node.js": "FIXED", "getUserName": "MENDABLE", "C++": "FIXED", "C#": "FIXED"},
        ),
        ("see https://a.example/b --force", {"https://a.example/b": "FIXED", "--force": "FIXED"}),
        ("SLA reprot", {"SLA": "FIXED"}),
        ("5G路油器", {"5G": "RESPACEABLE"}),
        ("USB-hub wal-mounted", {"USB-hub": "MENDABLE", "USB": "FIXED", "wal-mounted": "MENDABLE"}),
        ("WIRELES MOUSE", {}),
        ("plain Words", {}),
    ],
)
def test_protection(text, protected):
    assert {text[start:end]: level.name for (start, end), level in protected_spans(text)} == protected


TITLES = [
    "iPhone15 case",
    "sql_mode settings",
    "Garden lights",
    "SLA report",
    "Node.js streams",
    "QF-7310 gasket",
]


def first(query, codes, policy=Policy.BALANCED):
    corrector = Corrector(build_snapshot([title] for title in TITLES * 2))
    return next(iter(corrector.correct(query, rules=Rules(codes=codes), policy=policy)), None)


@pytest.mark.parametrize(
    ("query", "fix"),
    [
        ("iphnoe15", "iPhone15"),
        ("sql_mdoe", "sql_mode"),
        ("garden l8ghts", "garden lights"),
        ("Ndoe.js", "Node.js"),
    ],
)
def test_a_code_is_mended_only_if_the_operator_allows_it_and_never_replaced(query, fix):
    assert first(query, Codes.KEEP) is first(query, Codes.SUGGEST, Policy.STRICT) is None
    assert (first(query, Codes.SUGGEST).text, first(query, Codes.SUGGEST).low_risk) == (fix, False)


@pytest.mark.parametrize(
    "query", ["iphone16", "iphnoe16", "iphone51", "SLO report", "QF-7318 gasket", "QG-7310"]
)
def test_digits_and_capitals_stay_even_then(query):
    assert first(query, Codes.SUGGEST) is None


@pytest.mark.parametrize("text", ["Shit mug", "ＦＵＣＫ", "傻逼", "チンコ"])
def test_obscene(text):
    assert languages_of().is_obscene(text)


@pytest.mark.parametrize("text", ["shiitake", "Scunthorpe", "class", "パチンコ", "出口交易", "cocktail"])
def test_innocent_words_that_hold_an_obscene_one(text):
    assert not languages_of().is_obscene(text)
