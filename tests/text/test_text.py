import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar.text.tokens import pieces, script_of, tokenize


@given(st.text(st.sampled_from("ab1_.' -蓝あアーﾊﾞ\u3099\u0301😀İ") | st.characters(), max_size=20))
def test_documents_and_queries_are_cut_alike(text):
    tokens = tokenize(text)
    assert "".join(pieces(text)) == text
    assert [piece for piece in pieces(text) if script_of(piece)] == [token.text for token in tokens]
    assert all(text[token.start : token.end] == token.text for token in tokens)


@pytest.mark.parametrize(
    "text",
    ["Node.js 3.5 it's a_b wi-fi", "USB风扇2个", "한국어 검색 usb한글", "電子レンジの使い方 ﾊﾞｯｸ サーバー"],
)
def test_tokens_are_the_standard_analyzers(engine, text):
    analyzed = engine.ok("POST", "/_analyze", {"text": text})["tokens"]
    assert [token.text.lower() for token in tokenize(text)] == [token["token"] for token in analyzed]
