"""What the proxy and the wrapped client share: all of a hook but its connections."""
