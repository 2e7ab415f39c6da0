"""The names in one source file. A lexer tells them from strings and comments, which are never taken."""

import builtins
import io
import keyword
import re
import tokenize
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Error, Name

from sidecar.errors import UserError

LARGEST_FILE = 1 << 20
_MINIFIED_LINE = 5000
_ENDINGS = {
    "python": "py pyi", "javascript": "js mjs cjs", "jsx": "jsx", "typescript": "ts mts", "tsx": "tsx",
    "java": "java", "kotlin": "kt kts", "scala": "scala", "groovy": "groovy", "go": "go", "rust": "rs",
    "c": "c", "cpp": "h cc cpp cxx hh hpp", "objective-c": "m mm", "csharp": "cs", "swift": "swift",
    "dart": "dart", "ruby": "rb", "php": "php", "perl": "pl pm", "lua": "lua", "elixir": "ex exs",
    "bash": "sh bash", "sql": "sql", "protobuf": "proto",
}  # fmt: skip
_LANGUAGES = {f".{ending}": name for name, endings in _ENDINGS.items() for ending in endings.split()}
_TOML_NAME = r"""(?ms)^\[(?:project|package|tool\.poetry)\](?:(?!^\[).)*?^name\s*=\s*["']([^"'\n]+)"""
_JSON_NAME = r'\A[^{]*\{[^{]*?"name"\s*:\s*"([^"]+)"'
_MANIFESTS = {
    "pyproject.toml": _TOML_NAME,
    "Cargo.toml": _TOML_NAME,
    "package.json": _JSON_NAME,
    "composer.json": _JSON_NAME,
    "go.mod": r"(?m)^module\s+\S*?([^/\s]+)(?:/v\d+)?\s*$",
    "pom.xml": r"(?s)\A(?:<parent>.*?</parent>|.)*?<artifactId>([^<]+)",
    "settings.gradle": r"""rootProject\.name\s*=\s*["']([^"']+)""",
    "settings.gradle.kts": r'rootProject\.name\s*=\s*"([^"]+)',
    "CMakeLists.txt": r"(?im)^\s*project\s*\(\s*([\w-]+)",
    "setup.cfg": r"(?m)^name\s*=\s*(\S+)",
    "Chart.yaml": r"""(?m)^name:\s*["']?([\w-]+)""",
    "pubspec.yaml": r"(?m)^name:\s*(\w+)",
}
_PYTHONS_OWN = {*keyword.kwlist, *dir(builtins)}
_WORD = re.compile(r"\w+")
_DEFINE = re.compile(r"\s*define\s+(\w+)")
_MARKUP_TEXT = re.compile(r'(?<=>)[^<>{}"`=;]+(?=</|<\w+ ?/?>|\{\w+\})')


def names_in(path: Path) -> set[str]:
    """Identifiers and constants, or a manifest's project name. Generated and minified files have none."""
    language, manifest = _LANGUAGES.get(path.suffix.lower()), _MANIFESTS.get(path.name)
    try:
        if not (language or manifest) or path.stat().st_size > LARGEST_FILE:
            return set()
        text = path.read_text("utf-8-sig", "replace")
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    if manifest:
        found = re.search(manifest, text)
        return set(found[1].lstrip("@").split("/")) if found else set()
    if not language or "\0" in text or max(map(len, text.split("\n"))) > _MINIFIED_LINE:
        return set()
    if language in ("jsx", "tsx", "javascript"):
        text = _MARKUP_TEXT.sub(" ", text)  # which the lexers would take for names
    return _python_names(text) if language == "python" else _lexed(text, language)


def _python_names(text: str) -> set[str]:
    """Python's own tokenizer takes a quarter of the time that Pygments does."""
    names = set()
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            if token.type == tokenize.NAME:
                names.add(token.string)
            elif token.type == tokenize.ERRORTOKEN and token.string in "\"'":
                break
    return names - _PYTHONS_OWN


def _lexed(text: str, language: str) -> set[str]:
    names: set[str] = set()
    for _, kind, value in _lexer(language).get_tokens_unprocessed(text + "\n"):
        if _is_name(kind):
            names.add(value)
        elif kind is Comment.Preproc and (macro := _DEFINE.match(value)):
            names.add(macro[1])
        elif kind is Error and value in "\"'`":
            break  # it has lost track of where strings begin
    return set(_WORD.findall(" ".join(names)))


@cache
def _is_name(kind: Any) -> bool:
    return kind in Name and kind not in Name.Builtin


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language)
