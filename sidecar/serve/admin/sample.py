"""The demo's catalog, and a search of it that stands in for an engine and its hook."""

from pathlib import Path

import msgspec

from sidecar.correct.suggestion import MAX_QUERY_LENGTH, Matching
from sidecar.errors import UserError
from sidecar.quality.events import EmptySearch, ShownOffer
from sidecar.quality.journal import Journal
from sidecar.serve.scope import Scope
from sidecar.text.tokens import tokenize

_FILE = "sample.json"


class Examples(msgspec.Struct):
    title: str
    queries: list[str]


class Sample(msgspec.Struct):
    """Only the demo's data folder has one, so no page adds made-up searches to a real site's figures."""

    index: str
    titles: list[str]
    examples: list[Examples]

    @classmethod
    def of(cls, data: Path) -> Sample | None:
        try:
            return msgspec.json.decode((data / _FILE).read_bytes(), type=cls)
        except OSError, msgspec.DecodeError:
            return None

    def save(self, data: Path) -> None:
        (data / _FILE).write_bytes(msgspec.json.encode(self))

    def search(self, text: str, journal: Journal, scope: Scope) -> dict[str, list[str]]:
        """It is counted as a hook would count it."""
        if not text.strip() or len(text) > MAX_QUERY_LENGTH:
            raise UserError(f"a query must have 1 to {MAX_QUERY_LENGTH} characters")
        hits = self._hits(text)
        journal.count(self.index, searches=1, empty=int(not hits))
        if hits:
            return {"hits": hits, "suggestions": []}
        candidates = [offer.suggestion for offer in scope.answer(text, Matching.ALL_WORDS).offers]
        shown = [each for each in candidates if self._hits(each.text)]
        search = EmptySearch(
            index=self.index,
            typed=text,
            offers=tuple(ShownOffer(each.text, each.score, each.reason) for each in shown),
            first_hit=self._hits(shown[0].text)[0] if shown else "",
            unchecked=len(candidates) - len(shown),
        )
        journal.record(search)
        return {"hits": [], "suggestions": [each.text for each in shown]}

    def _hits(self, text: str) -> list[str]:
        """As a `match` for all the words finds them under the standard analyzer."""
        wanted = _words(text)
        return [title for title in self.titles if wanted and wanted <= _words(title)]


def _words(text: str) -> set[str]:
    return {token.text.lower() for token in tokenize(text)}
