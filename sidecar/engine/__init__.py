"""The search API: the text in a query, zero hits, checks, the suggest section, scanning."""
