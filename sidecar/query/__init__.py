"""The search API: the user's words in a request, the checks, and the replies."""
