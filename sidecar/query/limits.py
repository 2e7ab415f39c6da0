"""How much of a search is looked at. A search past a limit is passed on uncorrected."""

MAX_BODY_BYTES = 1 << 20
"""Of a request, after decompression."""

MAX_REPLY_BYTES = 16 << 20
"""Of a reply that may hold an empty search, or of a reply to checks, after decompression."""

MAX_DEPTH = 32
MAX_NODES = 1024
"""Queries in positive positions. Filters are not walked, so they do not count."""

MAX_TEXT_LENGTH = 4096
"""Of a clause's text with its syntax. The words in it are bound by the corrector's own limit."""

MAX_USER_TEXTS = 4
"""Different texts of one search that are tried."""

MAX_CHANGED_WORDS = 8
MAX_PREMISES = 24
"""Premises that are checked for one text, besides those of its candidates."""
MAX_ASKS = 4
"""How often a hook asks about one search."""
MAX_CHECK_BYTES = 8 << 20
"""Of all the checks of one search."""

MAX_EMPTY_ITEMS = 32
"""Empty searches of one `_msearch` that are corrected."""

MAX_RECORDED_ITEMS = 4
"""The first searches of one `_msearch`, which are counted and reach the journal."""

MAX_INDEX_LENGTH = 4096
"""Characters in a search's list of indices, commas included."""

MAX_PER_REPORT = 1024
"""The index names that a hook counts, and the outcomes that it keeps, between two reports."""
