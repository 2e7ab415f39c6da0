"""The docs' steps for the proxy, on the engine that TEST_ENGINE names."""

import json

from servers import wait_for
from support import Sidecar, error_line, match, run


def test_build_serve_doctor_and_a_later_write(engine, tmp_path):
    titles = [f"leather wallet {number}" for number in range(2100)] + ["蓝牙耳机", "copper kettle"]
    index = engine.index(titles, settings={"number_of_shards": 2})
    place = ["--cluster", engine.url, "--index", engine.alias(index, "live")]
    assert "2,102" in run("build", "--data", tmp_path, *place).stdout
    assert "the proxy" in error_line(run("install", *place))

    with Sidecar(tmp_path, *place, "--refresh-seconds", 0.5) as proxy:
        proxy.wait_until_ready()
        assert proxy.suggestions(index, match("篮牙耳机")) == ["蓝牙耳机"]
        query = json.dumps(match("leather wallet"))
        doctor = run("doctor", *place, "--grpc", proxy.grpc, "--proxy", proxy.url, "--query", query, "--json")
        findings = {each["check"]: each for each in json.loads(doctor.stdout)["findings"]}
        assert {each["state"] for each in findings.values()} == {"ok"}, findings
        release = "Elasticsearch 8.19" if engine.is_elasticsearch else "OpenSearch 2.19"
        assert findings["cluster"]["detail"].startswith(release)
        assert findings["typo"]["detail"].endswith("through the proxy")

        proxy.ok("POST", f"/{index}/_doc?refresh=true", {"title": "woollen blanket"})
        wait_for(lambda: proxy.suggestions(index, match("woollen blankte")) == ["woollen blanket"])
