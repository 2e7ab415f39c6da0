"""A package, so that its sidecar stops when its tests are done."""
