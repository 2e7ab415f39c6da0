"""Generated from proto/didyoumean/v1 by `make proto`."""
