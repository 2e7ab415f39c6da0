"""The running sidecar, a package for each process and one for the admin. Start reading at `supervisor`."""
