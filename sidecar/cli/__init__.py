"""The `didyoumean` command. Commands import heavy modules only when they run, so `--help` stays quick."""
