"""What keeps a snapshot and its models current."""
