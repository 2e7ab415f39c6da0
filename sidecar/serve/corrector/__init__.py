"""The process that answers the hooks over gRPC. Start reading at `process`, or at `answers`."""
