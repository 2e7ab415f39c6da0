"""The reverse proxy. A process of its own that never imports the corrector. Start reading at `forward`."""
