"""What the first release stored. `freeze.py` shows what is in it."""

import base64
import json
import tarfile
from pathlib import Path

import pytest
from redis import Redis

from sidecar.cli.main import main


@pytest.fixture
def data(tmp_path):
    """The data folder, with the permissions that the release gave it."""
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="tar")
    return tmp_path / "data"


@pytest.fixture(params=["file", "redis"])
def where(request, data):
    """The options that name the lists and the journal."""
    if request.param == "file":
        return ["--data", data]
    url = request.getfixturevalue("redis_url")
    with Redis.from_url(url) as client:
        for key, dump in json.loads((data.parent / "redis.json").read_text()).items():
            client.restore(key, 0, base64.b64decode(dump))
    for name in ("lists.sqlite", "journal.sqlite"):
        (data / name).unlink()
    return ["--data", data, "--redis", url]


@pytest.fixture
def command(data, monkeypatch, capfd):
    """Gives the output of a command run on the day when it was all stored, as journal entries expire."""
    then = float((data.parent / "time").read_text())

    def command(*arguments):
        with monkeypatch.context() as patch:
            patch.setattr("time.time", lambda: then)
            patch.setattr("sys.argv", ["didyoumean", *map(str, arguments)])
            with pytest.raises(SystemExit) as ended:
                main()
        assert not ended.value.code
        return capfd.readouterr().out

    return command
