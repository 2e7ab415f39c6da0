"""The suites' figures as an SVG chart: two panels of paired bars."""

from collections.abc import Iterator
from html import escape

_OURS, _PEER, _BAR, _STEP = "#0b6bcb", "#9aa4b1", 220, 42


def _panel(left: int, title: str, peer: str, pairs: list[tuple[float, float]], digits: int) -> Iterator[str]:
    yield f'<text x="{left}" y="24" font-weight="bold">{title}</text>'
    longest = max(map(max, pairs))
    for row, pair in enumerate(pairs):
        for place, (value, colour, name) in enumerate(
            zip(pair, (_OURS, _PEER), ("didyoumean", peer), strict=True)
        ):
            top, width = 40 + row * _STEP + 16 * place, max(_BAR * value / longest, 1)
            label = f"{value:.{digits}f}" if row else f"{value:.{digits}f} {name}"
            yield f'<rect x="{left}" y="{top}" width="{width:.0f}" height="14" fill="{colour}"/>'
            yield f'<text x="{left + width + 5:.0f}" y="{top + 12}">{label}</text>'


def svg(found: dict[str, dict[str, dict]]) -> str:
    errors, times = [], []
    for rows in found.values():
        peers = [row["f1"] for name, row in rows.items() if not name.startswith(("plugin", "proxy", "floor"))]
        errors.append((1 - rows["plugin"]["f1"], 1 - max(peers)))
        times.append((rows["plugin"]["added_p50"], rows["phrase"]["added_p50"]))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="820" height="{44 + _STEP * len(found)}"'
        ' font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="white"/>',
        *(f'<text x="12" y="{60 + row * _STEP}">{escape(name)}</text>' for row, name in enumerate(found)),
        *_panel(90, "Errors (1 − F1)", "best peer", errors, 2),
        *_panel(440, "Time added to a zero-hit search (median ms)", "phrase suggester", times, 1),
        "</svg>\n",
    ]
    return "\n".join(parts)
