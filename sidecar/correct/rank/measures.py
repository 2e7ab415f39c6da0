"""The measures that the trees read, in groups. An explanation says what each group spoke for or against."""

from typing import NamedTuple

from sidecar.languages.slips import Kind


class Group(NamedTuple):
    speaks_for: str
    speaks_against: str
    measures: str
    """One with `+` can only raise a score as it grows, and one with `-` only lower it."""


KINDS: dict[int, str] = {kind: kind.name.lower() for kind in Kind if kind is not Kind.KEEP}
GROUPS = [
    Group(
        "the slip is an easy one to make",
        "the slip is an unlikely one",
        "cost- dearest_slip- cost_per_letter- slips exact+ distance- distance_per_letter- "
        "sound_distance- likeness+",
    ),
    Group(
        "this kind of fix is often right",
        "this kind of fix is often wrong",
        f"{' '.join(KINDS.values())} same_letters other_first_letter other_last_letter drops_an_end "
        "unfinished length_gain is_han is_kana is_code meant_is_latin has_inner_capital at_start at_end",
    ),
    Group(
        "what was typed is not a usual word",
        "what was typed is a real word",
        "typed_commonness typed_word_commonness- typed_is_unknown typed_spelling typed_inside_words "
        "typed_is_one_word typed_by_sound typed_length typed_general_fluency",
    ),
    Group(
        "the fix is the likelier wording",
        "the fix is no likelier a wording",
        "commonness_gain word_commonness_gain general_gain+ general_fluency fewer_words spelling_gain "
        "meant_commonness meant_word_commonness meant_is_common meant_length",
    ),
    Group(
        "the documents use the fix far more",
        "the documents hardly favour the fix",
        "fluency_gain+ fluency meant_least_fluency meant_context_gain+ meant_keyness typed_fluency "
        "typed_least_fluency typed_context_gain- typed_keyness- context_gain+ least_fluency_gain+ "
        "meant_fluency",
    ),
    Group(
        "a document matches the fix closely",
        "no document matches the fix closely",
        "words_apart- neighbours+ in_a_row+ is_clause+ is_field+ coverage+ support run+",
    ),
    Group(
        "the rest of the query backs it",
        "the rest of the query says little",
        "letters letters_kept tokens_kept",
    ),
    Group(
        "a match is seldom chance in this index",
        "a match may well be chance in this index",
        "index_size document_length stems",
    ),
]
MEASURES = {name.rstrip("+-"): group for group in GROUPS for name in group.measures.split()}
DIRECTIONS = [name.count("+") - name.count("-") for group in GROUPS for name in group.measures.split()]
