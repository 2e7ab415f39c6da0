"""Make `sidecar/models/data/visual_ids.txt.gz`: the Han characters that share a visual ID in GUIDE.

    python tools/make_visual_ids.py NotoSansCJK-Regular.ttc [PAIRS.tsv.gz ...]

Needs torch, transformers, SciPy and Pillow, and downloads facebook/dinov2-small. On Debian the font comes
with fonts-noto-cjk. Given files of `typed<TAB>right`, it compares the measures of likeness on their errors.
"""

import gzip
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from make_lookalikes import Matrix, common_characters, glyph_similarity
from PIL import Image, ImageDraw, ImageFont
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from transformers import AutoModel

from sidecar.languages.chinese import characters

THRESHOLD = 0.3
"""The least mean cosine between two clusters that are merged."""
LAYER = 8
"""Its patches still tell which part stands where. The last layer and the class token do far worse."""
TABLE = Path(__file__).parent.parent / "sidecar/models/data/visual_ids.txt.gz"


@torch.inference_mode()
def vit_similarity(chars: list[str], font_file: str) -> Matrix:
    font = ImageFont.truetype(font_file, 64, index=2)  # the simplified Chinese face
    glyphs = []
    for char in chars:
        image = Image.new("L", (70, 70), 255)  # five patches by five
        ImageDraw.Draw(image).text((35, 33), char, 0, font, anchor="mm")
        glyphs.append(np.asarray(image))
    images = ((torch.tensor(np.array(glyphs)) / 255 - 0.45) / 0.225)[:, None].expand(-1, 3, -1, -1)
    vit = AutoModel.from_pretrained("facebook/dinov2-small", dtype=torch.bfloat16)
    states = [
        vit(batch.bfloat16(), output_hidden_states=True).hidden_states[LAYER] for batch in images.split(32)
    ]
    patches = vit.layernorm(torch.cat(states))[:, 1:].flatten(1).float()
    patches = torch.nn.functional.normalize(patches - patches.mean(0)).bfloat16()
    return (patches @ patches.T).float().numpy()


def errors_not_of_sound(path: str, places: dict[str, int]) -> list[tuple[int, int]]:
    def sounds(char: str) -> set[str]:
        return set(map(characters.fuzzy, characters.readings(char)))

    with gzip.open(path, "rt", encoding="utf-8") as file:
        pairs = [line.rstrip("\n").split("\t") for line in file]
    return [
        (places[a], places[b])
        for typed, right in pairs
        if len(typed) == len(right)
        for a, b in zip(typed, right, strict=True)
        if a != b and a in places and b in places and not sounds(a) & sounds(b)
    ]


def compare(measures: dict[str, Matrix], chars: list[str], path: str) -> None:
    places = {char: i for i, char in enumerate(chars)}
    table = np.zeros((len(chars), len(chars)), np.float32)
    for char, i in places.items():
        for other, likeness in characters.lookalikes(char).items():
            table[i, places[other]] = likeness
    typed, right = np.array(errors_not_of_sound(path, places)).T
    print(f"{path}: {len(typed)} errors. The share whose right character is among the nearest 1, 10 and 40:")
    for name, similarity in (measures | {"the ranker's table": table}).items():
        rows = similarity[typed]
        rows[np.arange(len(typed)), typed] = -1
        ranks = 1 + (rows > similarity[typed, right][:, None]).sum(1)
        shares = [np.mean((ranks <= most) & (similarity[typed, right] > 0)) for most in (1, 10, 40)]
        print(f"  {name:20}", *(f"{share:.3f}" for share in shares))


def main(font_file: str, *pair_files: str) -> None:
    chars = common_characters()
    measures = {"pixels": glyph_similarity(chars, font_file), "ViT": vit_similarity(chars, font_file)}
    measures["ViT and pixels"] = both = (measures["pixels"] + measures["ViT"]) / 2
    tree = linkage(squareform(np.clip(1 - both, 0, 2), checks=False), "average")
    clusters: dict[int, str] = defaultdict(str)
    for char, cluster in zip(chars, fcluster(tree, 1 - THRESHOLD, "distance"), strict=True):
        clusters[cluster] += char
    TABLE.write_bytes(gzip.compress("\n".join(clusters.values()).encode(), mtime=0))
    print(f"{len(chars)} characters in {len(clusters)} clusters")
    for path in pair_files:
        compare(measures, chars, path)


if __name__ == "__main__":
    main(*sys.argv[1:])
