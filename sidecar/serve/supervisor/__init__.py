"""The parent process, which starts the proxy and the correctors."""
