"""The running sidecar: gRPC, the proxy and the admin port. Start reading at `app`, or at `proxy`."""
