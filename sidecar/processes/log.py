"""What a running sidecar reports. It goes to standard output: standard error is for a fatal error."""

import json
import logging
import os
import sys
from datetime import UTC, datetime

from sidecar.errors import UserError

FORMAT_VARIABLE = "DIDYOUMEAN_LOG_FORMAT"

log = logging.getLogger("didyoumean")

_STANDARD = {*vars(logging.makeLogRecord({})), "message"}


class _JsonLines(logging.Formatter):
    """One object a line. What a call passes as `extra` becomes keys."""

    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
            **{key: value for key, value in vars(record).items() if key not in _STANDARD},
        }
        if record.exc_info:
            fields["exception"] = self.formatException(record.exc_info)
        return json.dumps(fields, default=str)


def start_logging() -> None:
    """The format comes from the environment, so that child processes share it."""
    formatters = {"text": logging.Formatter("%(asctime)s %(levelname)s %(message)s"), "json": _JsonLines()}
    name = os.environ.get(FORMAT_VARIABLE, "text")
    if name not in formatters:
        raise UserError("--log-format is text or json")
    handler = logging.StreamHandler(sys.stdout)
    handler.setFormatter(formatters[name])
    logging.basicConfig(handlers=[handler])
    log.setLevel(logging.INFO)
    logging.getLogger("aiohttp.server").addFilter(_is_no_bad_request)


def _is_no_bad_request(record: logging.LogRecord) -> bool:
    """aiohttp reports a malformed request with a traceback that quotes it. Its sender gets a 400."""
    from aiohttp.http import HttpProcessingError
    from aiohttp.web import RequestPayloadError

    error = record.exc_info[1] if record.exc_info else None
    return not isinstance(error, HttpProcessingError | RequestPayloadError | ConnectionError)
