"""`demo --stack` and `demo --web`, from their first line to a clean stop."""

import os
import re
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from browsing import chromium, go, press, screenshot, signed_in
from playwright.sync_api import expect
from servers import listening, wait_for
from support import COMMAND, Http, error_line, match, run

from sidecar.client import Client


@contextmanager
def demo(tmp_path, *options):
    """What it printed, and the addresses in that by their labels. The browser only writes down its URL."""
    output = tmp_path / "output"
    environment = {**os.environ, "BROWSER": f"sh -c 'echo \"$0\" > {tmp_path / 'opened'}' %s"}
    with output.open("w") as file:
        process = subprocess.Popen([*COMMAND, "demo", *options], stdout=file, stderr=file, env=environment)
    try:
        wait_for(lambda: process.poll() is not None or "Ctrl-C" in output.read_text(), 600)
        assert process.poll() is None, output.read_text()
        places = dict(re.findall(r"^([\w ]+): (\S*127.0.0.1\S+)$", output.read_text(), re.MULTILINE))
        yield output.read_text(), places
    finally:
        process.terminate()
        process.wait(60)
    assert process.returncode == 0 and "Traceback" not in output.read_text()
    assert not any(listening(int(re.search(r":(\d+)", each)[1])) for each in places.values())


def test_the_stack(tmp_path):
    with demo(tmp_path, "--stack", "--train-minutes=0.05") as (printed, places):
        assert "leahter walet\t→ leather wallet" in printed.lower()
        [curl] = re.findall(r"^  (curl .*)", printed, re.MULTILINE)
        assert b"did_you_mean" in subprocess.run(curl, shell=True, capture_output=True, check=True).stdout
        assert Http(places["Proxy"]).suggestions("catalog", match("篮牙耳机")) == ["蓝牙耳机"]
        with Client(places["gRPC"], timeout=30) as client:
            wait_for(lambda: client.status("catalog").snapshots[0].device)
            assert client.status("catalog").redis
        doctor = run(
            "doctor", "--cluster", places["OpenSearch"], "--index", "catalog", "--grpc", places["gRPC"]
        )
        assert doctor.returncode == 0 and "through the plugin" in doctor.stdout


def test_the_web_demo_opens_on_a_search_box_that_fills_the_other_screens(tmp_path):
    with demo(tmp_path, "--web") as (_, places):
        wait_for(lambda: (tmp_path / "opened").exists() and (tmp_path / "opened").read_text())
        page = urlsplit((tmp_path / "opened").read_text().strip())
        assert page.geturl() == places["Admin page"]
        url, token = f"http://{page.netloc}", page.fragment.removeprefix("token=")

        def call(method, **request):
            return Http(url).ok("POST", f"/v1/{method}", request, {"Authorization": f"Bearer {token}"})

        assert call("Explain", text="篮牙耳机")["verdicts"][0]["text"] == "蓝牙耳机"
        with chromium() as browser, signed_in(browser, url, token) as tab:
            press(tab, "篮牙耳机")
            press(tab, "蓝牙耳机")
            press(tab, "无线蓝牙耳机 主动降噪")
            tab.reload()
            expect(tab.locator(".outcome")).to_contain_text("2 results")
            screenshot(tab, "search")
            wait_for(lambda: call("GetReport")["total"]["first_clicks"], 30)
            go(tab, "Overview")
            expect(tab.locator(".tile .value")).to_have_text(["50.0% → 0.0%", "100.0%", "100.0%", "0"])
            go(tab, "Audit")
            expect(tab.get_by_text("0 of 1 judged")).to_be_visible()
        for examples in call("GetStatus")["examples"]:
            offered = {bool(call("SearchSample", text=text)["suggestions"]) for text in examples["queries"]}
            assert offered == {examples["title"] != "Left alone"}


@pytest.mark.parametrize(
    ("option", "cause"), [("--seed", "needs --cluster"), ("--train-minutes=-1", "from 0")]
)
def test_bad_options(option, cause):
    assert cause in error_line(run("demo", option))
