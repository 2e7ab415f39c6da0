import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar.text.personal import is_personal

PERSONAL = [
    *["ann.lee@example.com", "ANN+shop@mail.example.co.jp", "12345@example,com", "张三@例子.中国"],
    *["+1 415 555 0132", "(415) 555-0132", "415.555.0132", "4155550132", "1-800-555-0199", "555-123-4567"],
    *["+44 (0)20 7946 0958", "020 7946 0958", "07700900123", "06 39 98 12 34", "0049 30 23125 123"],
    *["13800138000", "138 0013 8000", "+8613800138000", "8613800138000", "010-12345678", "0755-12345678"],
    *["090-1234-5678", "09012345678", "03-1234-5678", "090ー1234ー5678", "03(1234)5678", "tel:0312345678"],
    *["4111111111111111", "4111 1111 1111 1111", "5555-5555-5555-4444", "4111 1111 1111 1112"],
    *["378282246310005", "3782 822463 10005", "2223 0031 2200 3222", "6205500000000000004"],
    *["6205 5000 0000 0000 004", "4111111111111111 12/29 123"],
]
OTHERS = [
    *[
        "leather wallet",
        "QF-7310 gasket",
        "iphone 15 pro 256gb",
        "WH-1000XM5",
        "B08N5WRWNW",
        "SKU-0123456789",
    ],
    *["9780306406157", "978-0-306-40615-7", "0-306-40615-2", "0306406152", "080442957X", "978-4-06-519981-8"],
    *["4901234567894", "6901234567892", "036000291452", "10012345678902", "90915-10003", "11427953129"],
    *["2024-01-15", "2019 2020 2021 2022", "1920x1080", "205/55 r16", "192.168.100.200", "100 200 300 400"],
    *["react@18.2.0", "@types/node", "icon@2x.png", "5v@2.4a", "CVE-2021-44228", "112-1234567-1234567"],
]


def wide(text):
    return "".join(chr(ord(each) + 0xFEE0) if "!" <= each <= "~" else each for each in text)


@pytest.mark.parametrize("text", PERSONAL)
def test_alone_or_among_words_in_either_width(text):
    for form in (text, wide(text), f"orders of {text} please", f"查询{text}的订单"):
        assert is_personal(form), form


@pytest.mark.parametrize("text", OTHERS)
def test_codes_and_numbers_of_products(text):
    assert not is_personal(text) and not is_personal(wide(text))


@pytest.mark.parametrize("prefix", ["978", "979", "45", "49", "69", "400", "50"])
def test_no_bar_code_is_taken_for_a_card(prefix):
    digits = random.Random(0)
    codes = (prefix + "".join(digits.choices("0123456789", k=13 - len(prefix))) for _ in range(500))
    assert not any(map(is_personal, codes))


@given(st.text("0123456789０٣²@.+-() ax"))
def test_any_text_beside_an_address(text):
    assert is_personal(text) in (True, False)
    assert is_personal(f"{text} ann@example.com")
