"""HTML in a document's text, read as the engines' `html_strip` reads it."""

import html
import re

_INLINE = (
    "a|abbr|acronym|b|big|cite|code|dfn|em|font|i|kbd|q|s|samp|small|span|strike|strong|sub|sup|tt|u|var"
)
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*>|\Z)", re.DOTALL | re.IGNORECASE)
_INLINE_TAG = re.compile(rf"</?(?:{_INLINE})(?:\s[^<>]*)?/?>", re.IGNORECASE)
_TAG = re.compile(r"<[/!?]?[a-zA-Z][^<>]*>")


def without_markup(text: str) -> str:
    """`<p>jalape&ntilde;os</p>` → `jalapeños`. A tag parts two words, unless it is an inline one."""
    if "<" in text:
        text = _TAG.sub(" ", _INLINE_TAG.sub("", _HIDDEN.sub(" ", text)))
    return html.unescape(text)
