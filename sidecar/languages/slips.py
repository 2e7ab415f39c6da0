"""What a proposer offers in place of typed text, and the kind of slip that it supposes."""

from array import array
from collections.abc import Iterable
from enum import IntEnum
from itertools import chain
from typing import NamedTuple


class Kind(IntEnum):
    """A suggestion's reason is the lower-case name of its least likely slip."""

    KEEP = 0
    WIDTH = 1
    """ＶＰＮ → VPN"""
    SCRIPT = 2
    """耳機 → 耳机, きーぼーど → キーボード, cafe → café"""
    HOMOPHONE = 3
    """篮牙 → 蓝牙"""
    NEAR_SOUND = 4
    """南牙 → 蓝牙, fone → phone"""
    SHAPE = 5
    """自已 → 自己"""
    CONTEXT = 6
    """A character that only the documents speak for."""
    MISSING = 7
    EXTRA = 8
    SWAP = 9
    SPELLING = 10
    """walet → wallet, バッグアップ → バックアップ"""
    CONVERSION = 11
    """移動届 → 異動届"""
    READING = 12
    """しゃしん, shashin → 写真"""
    PINYIN = 13
    """kongtiao → 空调"""
    INITIALS = 14
    """xyj → 洗衣机"""
    INPUT_MODE = 15
    """どｃけｒ → docker"""
    SPLIT = 16
    JOIN = 17
    WORD_ORDER = 18
    INFLECTION = 19
    """batteries → battery"""
    VARIANT = 20
    """ディレクトリー → ディレクトリ, 高橋 → 髙橋"""
    ABBREVIATION = 21
    """dept → department"""


BY_SOUND = frozenset({Kind.PINYIN, Kind.INITIALS, Kind.READING})
"""The kinds in which the typed text spells out the sound of the other."""


class Fit(IntEnum):
    """How well the typed text fits what is offered for it."""

    EXACT = 0
    """It is only written another way."""
    UNUSUAL = 1
    """It is a rare reading."""
    SLIP = 2


class Option(NamedTuple):
    entry: int
    """A token or a phrase of the corpus."""
    cost: int
    kind: int
    fit: int = Fit.SLIP


type Options = array[int]
"""Several, laid flat, as a lattice takes them and as they are cached."""


def pack(options: Iterable[Option]) -> Options:
    return array("i", chain.from_iterable(options))


def unpack(options: Options) -> Iterable[Option]:
    return map(Option, *[iter(options)] * len(Option._fields), strict=True)
