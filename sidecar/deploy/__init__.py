"""Getting it running: build the plugin, attach it to indices, check an installation, start a local stack."""
