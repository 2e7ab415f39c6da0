"""Make `variants.txt.gz`: on each line, a Han character and those that are other ways to write it.

    python tools/make_variants.py Unihan_Variants.txt.bz2

On Debian that file comes with unicode-data.
"""

import bz2
import gzip
import re
import sys
from collections import defaultdict
from pathlib import Path

TABLE = Path(__file__).parent.parent / "sidecar/languages/chinese/data/variants.txt.gz"
FIELDS = ("kSemanticVariant", "kZVariant", "kSpoofingVariant")

if __name__ == "__main__":
    variants = defaultdict(set)
    for line in bz2.decompress(Path(sys.argv[1]).read_bytes()).decode().splitlines():
        if line.startswith("U+") and line.split("\t")[1] in FIELDS:
            char, *others = (chr(int(point, 16)) for point in re.findall(r"U\+([0-9A-F]+)", line))
            for other in others:
                variants[char].add(other)
                variants[other].add(char)
    text = "".join(f"{char}{''.join(sorted(others))}\n" for char, others in sorted(variants.items()))
    TABLE.write_bytes(gzip.compress(text.encode(), mtime=0))
