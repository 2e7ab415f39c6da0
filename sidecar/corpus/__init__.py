"""What is known of an index. `correct` reads it as a `Corpus`, and a `Snapshot` is one."""
