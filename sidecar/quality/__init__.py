"""Whether corrections help: evaluation, the journal of rescued searches, feedback and the audit."""
