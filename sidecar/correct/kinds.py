"""The kinds of slip. A suggestion's reason is the lower-case name of its least likely one."""

from enum import IntEnum


class Kind(IntEnum):
    KEEP = 0
    WIDTH = 1
    """ＶＰＮ → VPN"""
    SCRIPT = 2
    """耳機 → 耳机, きーぼーど → キーボード, cafe → café"""
    HOMOPHONE = 3
    """篮牙 → 蓝牙"""
    NEAR_SOUND = 4
    """冯衣服 → 粉衣服, fone → phone"""
    SHAPE = 5
    """自已 → 自己"""
    CONTEXT = 6
    """A character that nothing but the documents vouch for."""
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
