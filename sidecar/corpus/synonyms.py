"""The synonyms that no document has. Each is indexed as the word that it stands for."""

from collections.abc import Callable, Iterator, Sequence

from sidecar.corpus.lexicon import Lexicon, build_lexicon
from sidecar.text.tokens import tokenize

Synonyms = Sequence[Sequence[str]]
"""Each a term, and then those that it finds too."""


def single_words(synonyms: Synonyms) -> set[str]:
    """The terms that are one token each, which can be proposed like any word."""
    return {
        term
        for term, *_ in synonyms
        if [each.text for each in tokenize(term) if each.script.is_word] == [term]
    }


def stand_ins(
    synonyms: Synonyms, held: Callable[[str], int | None], rarity: Callable[[int], int]
) -> Iterator[tuple[str, int]]:
    """Each word that is not held, with a token that is. A phrase is stood in for by its rarest."""
    words = single_words(synonyms)
    for term, *others in synonyms:
        for other in others if term in words and held(term) is None else ():
            tokens = [held(each.text) for each in tokenize(other)]
            if tokens and None not in tokens:
                yield term, max([token for token in tokens if token is not None], key=rarity)
                break


def build_synonyms(synonyms: Synonyms) -> Lexicon:
    """All the terms and their words, as keys that lead nowhere."""
    terms = {term for term, *_ in synonyms}
    return build_lexicon((key, 0, 0) for key in terms | {word for term in terms for word in term.split()})
