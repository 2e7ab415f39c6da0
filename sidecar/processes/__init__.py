"""What every process of a running sidecar needs: starting and stopping children, and logging."""
