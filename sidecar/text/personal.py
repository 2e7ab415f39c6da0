"""Queries that are shaped like an e-mail address, a phone number or a card number. They are never stored."""

import re

from sidecar.text.fold import fold

_WORTH_A_LOOK = re.compile(r"[@＠﹫]|\d(?:\D{0,3}\d){7}")
_EMAIL = re.compile(r"[\w.+-]@(?!\dx\.)(?:[\w-]+[.,。])+[^\W\d_]{2}")  # but not `icon@2x.png`
_DASHES = str.maketrans(dict.fromkeys("‐‒–—―−ー", "-"))

# A number that is joined to Latin letters or further digits is part of a code: `QF-0123456789`.
_START, _END = r"(?<![a-z\d])(?<![a-z\d][-.])", r"(?![a-z\d]|[-.]\d)"
_GAP = r"[ .()/-]{0,3}"
_PHONES = [
    rf"(?:\+ ?\(?|00[1-9]\d{{0,2}}[ -])\d(?:{_GAP}\d){{7,14}}",  # international
    rf"(?:1{_GAP})?[2-9]\d\d{_GAP}[2-9]\d\d{_GAP}\d{{4}}",  # North America
    r"[2-9]\d\d(?:\) ?|[.-])\d{3}[.-]\d{4}",
    rf"(?:(?:00)?86{_GAP})?1[3-9]\d(?:{_GAP}\d{{4}}){{2}}",  # a Chinese mobile
    rf"0[1-9]\d\d[ )-]+\d{{4}}{_GAP}\d{{4}}",  # a Chinese landline
    rf"(?P<national>0[1-9](?:{_GAP}\d){{8,9}})",  # Japan, and most of Europe
]
_PHONE = re.compile(rf"{_START}(?:tel)?(?:{'|'.join(_PHONES)}){_END}")
# None of 13 digits: those are bar codes and ISBNs.
_CARD = re.compile(
    rf"{_START}(?:(?P<grouped>[3-6]\d{{3}}(?:(?:[ .-]\d{{4}}){{3}}|[ .-]\d{{6}}[ .-]\d{{4,5}}))"
    rf"|2\d{{3}}(?:[ .-]\d{{4}}){{3}}|3\d{{13,14}}|[2-6]\d{{15,18}}){_END}"
)


def is_personal(text: str) -> bool:
    """Whether any part of the text has one of these shapes, in either width."""
    if not _WORTH_A_LOOK.search(text):
        return False
    text = fold(text).translate(_DASHES)
    return bool(
        _EMAIL.search(text)
        or any(not _is_isbn(found["national"] or "") for found in _PHONE.finditer(text))
        or any(found["grouped"] or _passes_luhn(found[0]) for found in _CARD.finditer(text))
    )


def _is_isbn(number: str) -> bool:
    """An English book's ten digits begin with 0, as a phone number does."""
    if len(number) != 10 or not number.isdecimal():
        return False
    return sum(place * int(digit) for place, digit in enumerate(number, 1)) % 11 == 0


def _passes_luhn(number: str) -> bool:
    digits = [int(each) for each in reversed(number) if each.isdecimal()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
