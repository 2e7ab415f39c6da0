"""A site whose users mean their plurals, which the ranker as it ships would mend."""

from wordfreq import top_n_list

_WORDS = top_n_list("en", 6000)
NOUNS = [w for w in _WORDS if w.isalpha() and len(w) >= 7 and w[3] != w[4] and w + "s" in _WORDS][:240]
TITLES = [f"{noun.title()} handbook" for noun in NOUNS]
KNOWN, UNSEEN = NOUNS[:-20], NOUNS[-20:]


def plural(noun):
    return f"{noun}s handbook"


def typo(noun):
    return f"{noun[:3]}{noun[4]}{noun[3]}{noun[5:]} handbook"


def fix(noun):
    return f"{noun} handbook"
