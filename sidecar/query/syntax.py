"""The syntax of `query_string` and `simple_query_string`: which parts are words, and how to keep text from
becoming syntax. Only tokens and their scope are needed, so this is no full parser."""

import re
from dataclasses import dataclass, replace

_MOST_BRACKETS = 4


@dataclass(frozen=True, slots=True)
class Dialect:
    token: re.Pattern[str]
    special: re.Pattern[str]
    """What needs a backslash outside quotes. It expects a space before the start of a term."""


LUCENE = Dialect(
    re.compile(
        r"""(?P<space>\s+)
        | (?P<phrase>"(?:\\.|[^"\\])*+")
        | (?P<open>\() | (?P<close>\))
        | (?P<operator>(?:AND|OR|&&|\|\|)(?![^\s!()"]) | [-+!](?=\s))
        | (?P<negation>NOT(?![^\s!()"]) | [-!])
        | (?P<required>\+)
        | (?P<suffix>[~^][\d.]*)
        | (?P<field>(?:\\.|[^\s!():^\[\]"{}~\\/])++\s*+:)
        | (?P<other>[\[{][^\]}]*+[\]}] | /(?:\\.|[^/\\])*+/
            | (?:[<>] | (?:\\[^u]|[^\s!():^\[\]"{}~\\/*?])*+(?:[*?]|\\u)) (?:\\.|[^\s!():^\[\]"{}~\\/])*+)
        | (?P<term>(?:\\.|[^\s!():^\[\]"{}~\\/])++)""",
        re.VERBOSE | re.DOTALL,
    ),
    re.compile(r"""[\\!():^\[\]"{}~*?/]|(?<=\s)(?:[-+&|]|(?:AND|OR|NOT)(?!\S))"""),
)
SIMPLE = Dialect(
    re.compile(
        r"""(?P<space>\s+)
        | (?P<phrase>"(?:\\.|[^"\\])*+")
        | (?P<open>\() | (?P<close>\))
        | (?P<operator>[|"] | -(?=\s) | \\\Z)
        | (?P<negation>-)
        | (?P<required>\+)
        | (?P<suffix>~\d*)
        | (?P<other>(?:\\.|[^\s"|+()~\\*])*+\*(?:\\.|[^\s"|+()~\\])*+)
        | (?P<term>(?:\\.|[^\s"|+()~\\])++)""",
        re.VERBOSE | re.DOTALL,
    ),
    re.compile(r"""[\\"|+()~*]|(?<=\s)-"""),
)


@dataclass(frozen=True, slots=True)
class WordSpan:
    """Positive words with nothing but white space between them."""

    start: int
    end: int
    field: str = ""
    quoted: bool = False
    bound: bool = False
    """Whether it is one term with an operator attached, as in `title:lamp`, `+lamp` or `lamp^2`."""


@dataclass(frozen=True, slots=True)
class Parsed:
    spans: tuple[WordSpan, ...]
    rest: tuple[str, ...]
    """Every other token but white space and parentheses."""


def parse(text: str, dialect: Dialect) -> Parsed:
    """No spans if the text is malformed."""
    spans: list[WordSpan] = []
    rest: list[str] = []
    groups = [("", False)]  # the field and the negation that each open parenthesis passes to its terms
    field, negated, bound, position = "", False, False, 0
    while position < len(text):
        token = dialect.token.match(text, position)
        if token is None:
            return Parsed((), ())
        kind, (start, position) = token.lastgroup, token.span()
        suffix = text[position : position + 1]
        if kind == "space":
            continue
        is_fuzzy = kind == "term" and suffix == "~"
        if kind in ("term", "phrase") and not (negated or is_fuzzy or field == "_exists_"):
            if kind == "phrase":
                spans.append(WordSpan(start + 1, position - 1, field, quoted=True))
            else:
                _add_term(spans, WordSpan(start, position, field, bound=bound or suffix == "^"), text)
        elif kind not in ("open", "close"):
            rest.append(token[0])
        if kind == "field":
            field, bound = token[0][:-1].rstrip().replace("\\", ""), True
        elif kind == "negation":
            negated = True
        elif kind == "required":
            bound = True
        else:
            if kind == "open":
                groups.append((field, negated))
            elif kind == "close" and len(groups) > 1:
                groups.pop()
            (field, negated), bound = groups[-1], False
    return Parsed(tuple(spans), tuple(rest))


def unbracketed(text: str, dialect: Dialect) -> str:
    """Without the parentheses round the whole of it, which an application such as Haystack adds."""
    for _ in range(_MOST_BRACKETS):
        if not (text.startswith("(") and text.endswith(")")):
            break
        depth = 0
        for token in dialect.token.finditer(text):
            depth += (token.lastgroup == "open") - (token.lastgroup == "close")
            if not depth:
                break
        if depth or token.end() < len(text):
            break
        text = text[1:-1]
    return text


def escape(text: str, dialect: Dialect, *, quoted: bool, starts_term: bool) -> str:
    """`C++` and `wi-fi` need nothing in Lucene's syntax; `3/4` and `AND` do."""
    if quoted:
        return re.sub(r'["\\]', r"\\\g<0>", text)
    return dialect.special.sub(r"\\\g<0>", (" " if starts_term else "x") + text)[1:]


def _add_term(spans: list[WordSpan], term: WordSpan, text: str) -> None:
    last = spans[-1] if spans else None
    if last and not (last.quoted or last.bound or term.bound) and text[last.end : term.start].isspace():
        spans[-1] = replace(last, end=term.end)
    else:
        spans.append(term)
