"""The time added on each suite, as an SVG chart of paired bars."""

from html import escape

_SYSTEMS = {"plugin": ("didyoumean", "#0b6bcb"), "phrase": ("phrase suggester", "#9aa4b1")}
_LEFT, _BAR, _STEP = 90, 300, 42


def svg(found: dict[str, dict[str, dict]]) -> str:
    longest = max(rows[system]["added_p50"] for rows in found.values() for system in _SYSTEMS)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="560" height="{44 + _STEP * len(found)}"'
        ' font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="white"/>',
        f'<text x="{_LEFT}" y="24" font-weight="bold">Time added to a zero-hit search (median ms)</text>',
    ]
    for row, (suite, rows) in enumerate(found.items()):
        parts.append(f'<text x="12" y="{60 + row * _STEP}">{escape(suite)}</text>')
        for place, (system, (name, colour)) in enumerate(_SYSTEMS.items()):
            value = rows[system]["added_p50"]
            top, width = 40 + row * _STEP + 16 * place, max(_BAR * value / longest, 1)
            label = f"{value:.1f}" if row else f"{value:.1f} {name}"
            parts.append(f'<rect x="{_LEFT}" y="{top}" width="{width:.0f}" height="14" fill="{colour}"/>')
            parts.append(f'<text x="{_LEFT + width + 5:.0f}" y="{top + 12}">{label}</text>')
    return "\n".join([*parts, "</svg>\n"])
