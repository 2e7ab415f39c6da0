"""What a running sidecar reports. It goes to standard output: standard error is for a fatal error."""

import logging
import sys

log = logging.getLogger("didyoumean")


def start_logging() -> None:
    logging.basicConfig(stream=sys.stdout, format="%(asctime)s %(levelname)s %(message)s")
    log.setLevel(logging.INFO)
