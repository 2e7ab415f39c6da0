"""Words that are never suggested. Words with an everyday sense too (`cock`, 干) are not listed."""

import regex

from sidecar.text.fold import fold
from sidecar.text.tokens import LETTER

_LATIN = r"""
    \w*fuck\w* (?:bull|horse|dip|ape)?shit(?:s|ty|ted|ting|head|heads|hole|holes|e)? cunts? bitch(?:es|y|ing)?
    ass(?:es|holes?)? arse(?:holes?)? dickheads? cocksuck\w+ twats? wank(?:s|ers?|ing)? whores? slut(?:s|ty)?
    pussy pussies tits titties blowjobs? handjobs? cumshots? jizz gangbangs? porno?s? hentai milfs?
    nigg(?:ers?|as?) faggots? fags? kikes? spics? wetbacks?
"""
_KATAKANA = (
    "チンコ チンポ マンコ オマンコ フェラ フェラチオ ザーメン オナニー パイズリ ヤリマン キチガイ ファック"
)
_UNSPACED = """
    傻逼 傻屄 傻比 煞笔 操你妈 操你媽 草你妈 草泥马 肏 屄 鸡巴 雞巴 他妈的 他媽的 你妈逼 婊子 贱人 賤人 狗日的
    王八蛋 骚货 騷貨 荡妇 蕩婦 黑鬼 (?<![出入港路进進接窗户])口交(?![易通换換流界给給叉]) 肛交 轮奸 輪姦
    おまんこ ちんぽ おちんこ 中出し 手コキ 肉便器 きちがい 気違い くたばれ
"""
_OBSCENE = regex.compile(
    rf"(?<!{LETTER})(?:{'|'.join(_LATIN.split())})(?!{LETTER})"
    rf"|(?<![\p{{Katakana}}ー])(?:{'|'.join(_KATAKANA.split())})(?![\p{{Katakana}}ー])"
    rf"|{'|'.join(_UNSPACED.split())}",
    regex.V1,
)


def is_obscene(text: str) -> bool:
    return _OBSCENE.search(fold(text)) is not None
