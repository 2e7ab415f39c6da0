"""Characters and words: folding, tokens, and one module for each language."""
