"""Make `lookalikes.tsv.gz`: for each common Han character, those that look most like it.

    python tools/make_lookalikes.py NotoSansCJK-Regular.ttc Unihan_DictionaryLikeData.txt.bz2

Needs Pillow and rapidfuzz. On Debian the two files come with fonts-noto-cjk and unicode-data.
Three views vote: the blurred glyph (日 曰), the Cangjie code, which lists the strokes' groups in order
(禅 蝉), and the four corners together with the sound component (郎 朗).
"""

import bz2
import gzip
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from rapidfuzz import process
from rapidfuzz.distance import Hamming, Indel

NEIGHBOURS = 40
TABLE = Path(__file__).parent.parent / "sidecar/languages/chinese/data/lookalikes.tsv.gz"
Matrix = NDArray[np.float32]


def common_characters() -> list[str]:
    """GB 2312, JIS X 0208 and the first level of Big5."""
    return [
        char
        for char in map(chr, range(0x4E00, 0xA000))
        if char.encode("gb2312", "ignore")
        or char.encode("shift_jis", "ignore")
        or b"" < char.encode("big5", "ignore") <= b"\xc6\x7e"
    ]


def glyph_similarity(chars: list[str], font_file: str) -> Matrix:
    font = ImageFont.truetype(font_file, 44, index=2)  # the simplified Chinese face
    rows = []
    for char in chars:
        image = Image.new("L", (48, 48))
        ImageDraw.Draw(image).text((24, 23), char, 255, font, anchor="mm")
        rows.append(np.asarray(image.filter(ImageFilter.GaussianBlur(1.6)).resize((24, 24))).ravel())
    pixels = np.array(rows, np.float32)
    pixels -= pixels.mean(0)
    pixels /= np.linalg.norm(pixels, axis=1, keepdims=True)
    return pixels @ pixels.T


def code_similarity(chars: list[str], unihan_file: str) -> tuple[Matrix, Matrix, Matrix]:
    with bz2.open(unihan_file, "rt", encoding="utf-8") as file:
        rows = [line.rstrip("\n").split("\t") for line in file if line.startswith("U+")]
    values = {(chr(int(point[2:], 16)), field): value for point, field, value in rows}

    def compare(field: str, width: int, scorer: object) -> Matrix:
        # A character with no code gets one that resembles no other.
        codes = [values.get((char, field), char).split()[0].rstrip("*")[:width] for char in chars]
        return process.cdist(codes, codes, scorer=scorer, dtype=np.float32)

    return (
        compare("kCangjie", 5, Indel.normalized_similarity),
        compare("kFourCornerCode", 4, Hamming.normalized_similarity),
        (compare("kPhonetic", 5, Hamming.normalized_similarity) == 1).astype(np.float32),
    )


def main(font_file: str, unihan_file: str) -> None:
    chars = common_characters()
    cangjie, corners, series = code_similarity(chars, unihan_file)
    similarity = 0.55 * glyph_similarity(chars, font_file) + 0.25 * cangjie + 0.1 * corners + 0.1 * series
    np.fill_diagonal(similarity, 0)
    lines = []
    for char, row in zip(chars, similarity, strict=True):
        nearest = np.argsort(-row, kind="stable")[:NEIGHBOURS]
        percents = "".join(f"{min(int(100 * row[i]), 99):02}" for i in nearest)
        lines.append(f"{char}\t{''.join(chars[i] for i in nearest)}\t{percents}\n")
    TABLE.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
