"""Characters and words in any language: folding, scripts, tokens, and cutting text into words."""
