"""What the operator has decided for an index. It overrides whatever the ranker believes."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from sidecar.correct.guard import Protection, protected_spans
from sidecar.correct.quantities import changes_quantity
from sidecar.correct.rules.pins import pinned_suggestion
from sidecar.correct.rules.rulebook import Rulebook, Ruling
from sidecar.correct.rules.terms import Whitelist
from sidecar.correct.suggestion import MAX_QUERY_LENGTH, Codes, Edit, Suggestion, apply_edits
from sidecar.languages import Languages, languages_of
from sidecar.text.tokens import Span, tokenize

__all__ = ["NO_RULES", "Rulebook", "Rules", "Ruling"]


@dataclass(frozen=True, slots=True, eq=False)
class Rules:
    whitelist: Whitelist = field(default_factory=Whitelist)
    books: Sequence[Rulebook] = ()
    """The first one with a pin for a query wins."""
    codes: Codes = Codes.KEEP
    pins_apply: bool = True

    @classmethod
    def of(cls, books: Sequence[Rulebook]) -> Rules:
        return cls(Whitelist(lists=[book.whitelist for book in books]), books)

    def pinned(self, typed: str, languages: Languages) -> Suggestion | None:
        """A verified fix. One for the whole query beats the ranker, the whitelist and the guard."""
        if not (pins := self._pins(typed, languages)):
            return None
        fix = apply_edits(typed, sorted(pins, key=lambda edit: edit.start))
        suggestion = pinned_suggestion(typed, fix, languages)
        if self.pins_whole(typed):
            return suggestion
        guarded = [span for span, _ in protected_spans(typed, self.codes)]
        return replace(suggestion, low_risk=not any(_overlaps(edit, guarded) for edit in pins))

    def pins_whole(self, typed: str) -> bool:
        return any(book.pin_for(typed) for book in self.books)

    def unpinned(self, keeping: Collection[str] = ()) -> Rules:
        """Without the pins, and with these words on the whitelist."""
        whitelist = Whitelist(keeping, [book.whitelist for book in self.books])
        return replace(self, whitelist=whitelist, pins_apply=False)

    def forbids(self, typed: str, suggested: str) -> bool:
        """It beats everything."""
        return languages_of().is_obscene(suggested) or any(
            book.forbids(typed, suggested) for book in self.books
        )

    def objections(self, typed: str, suggested: str) -> list[Ruling]:
        """The entries that forbid a suggestion."""
        return [ruling for book in self.books for ruling in book.objections(typed, suggested)]

    def whitelist_against(self, typed: str, suggested: str) -> list[Ruling]:
        """The whitelisted terms that a suggestion would change."""
        kept = {ruling for book in self.books for ruling in book.whitelisted(suggested)}
        return [ruling for book in self.books for ruling in book.whitelisted(typed) if ruling not in kept]

    def applied_to(self, typed: str, languages: Languages) -> list[Ruling]:
        """The pins that change a query, and the whitelisted terms in it."""
        listed = [ruling for book in self.books for ruling in book.whitelisted(typed)]
        return list(dict.fromkeys([*self._pins(typed, languages).values(), *listed]))

    def _pins(self, typed: str, languages: Languages) -> dict[Edit, Ruling]:
        if not self.pins_apply or len(typed) > MAX_QUERY_LENGTH:
            return {}
        for book in self.books:
            if pin := book.pin_for(typed):
                return {Edit(0, len(typed), pin.to): pin}
        return dict(self._pins_inside(typed, languages))

    def _pins_inside(self, typed: str, languages: Languages) -> Iterator[tuple[Edit, Ruling]]:
        """The longest term wins. None changes a whitelisted term, a quantity or a part of a code."""
        if not (found := [each for book in self.books for each in book.pins_inside(typed)]):
            return
        taken = self.whitelist.spans(tokenize(typed))
        codes = [span for span, level in protected_spans(typed, self.codes) if level > Protection.MENDABLE]
        for edit, pin in sorted(found, key=lambda each: each[0].start - each[0].end):
            cut = [(start, end) for start, end in codes if start < edit.start or edit.end < end]
            if not (_overlaps(edit, [*taken, *cut]) or changes_quantity(typed, [edit], languages)):
                taken.append((edit.start, edit.end))
                yield edit, pin


def _overlaps(edit: Edit, spans: list[Span]) -> bool:
    return any(start < edit.end and edit.start < end for start, end in spans)


NO_RULES = Rules()
