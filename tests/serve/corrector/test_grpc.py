import asyncio
import json
import subprocess
import sys
import threading
from pathlib import Path

import grpc
import pytest
from google.protobuf import descriptor_pb2
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from support import Sidecar, match

from sidecar.cli.build import build
from sidecar.serve.corrector.thread_pool import MAX_WAITING, Overloaded, ThreadPool
from sidecar.serve.v1 import didyoumean_pb2 as pb
from sidecar.serve.v1.didyoumean_pb2_grpc import DidYouMeanServiceStub


@pytest.fixture(scope="module")
def channel(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    (data / "docs.txt").write_text("Leather wallet\nCopper kettle\n")
    build(data, "shop", docs=data / "docs.txt")
    with Sidecar(data, "--index", "shop") as sidecar:
        sidecar.wait_until_ready()
        with grpc.insecure_channel(sidecar.grpc) as channel:
            yield channel


def test_correct(channel):
    [first] = (
        DidYouMeanServiceStub(channel)
        .Correct(pb.CorrectRequest(index="shop", text="copper ketle"))
        .suggestions
    )
    assert first.text == "copper kettle"
    assert first.reason and first.edits and 0 < first.score <= 1


def test_rescue(channel):
    request = pb.RescueRequest(index="sh*", body=json.dumps({"query": match("copper ketle")}).encode())
    [candidate] = DidYouMeanServiceStub(channel).Rescue(request).candidates
    [check] = candidate.checks
    assert check.word == "kettle"
    assert json.loads(check.attempts[0].body)["query"] == match("copper kettle")


@pytest.mark.parametrize(
    ("method", "message", "code"),
    [
        ("Correct", pb.CorrectRequest(index="other", text="a"), "NOT_FOUND"),
        ("Correct", pb.CorrectRequest(index="shop", text="a" * 257), "INVALID_ARGUMENT"),
        ("Rescue", pb.RescueRequest(index="shop", body=b" " * ((1 << 20) + 1)), "INVALID_ARGUMENT"),
    ],
    ids=["index", "text", "body"],
)
def test_refusals(channel, method, message, code):
    with pytest.raises(grpc.RpcError) as raised:
        getattr(DidYouMeanServiceStub(channel), method)(message)
    assert raised.value.code().name == code


def test_health_and_reflection(channel):
    status = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status
    assert status == health_pb2.HealthCheckResponse.SERVING
    assert "didyoumean.v1.DidYouMeanService" in ProtoReflectionDescriptorDatabase(channel).get_services()


def test_the_generated_code_is_up_to_date(tmp_path):
    """Descriptors are compared, since the generated text varies with the compiler's version."""
    command = [sys.executable, "-m", "grpc_tools.protoc", "-Isidecar/serve/v1=proto/didyoumean/v1"]
    command += [f"-o{tmp_path / 'set'}", "proto/didyoumean/v1/didyoumean.proto"]
    subprocess.run(command, cwd=Path(__file__).parents[3], check=True)
    [compiled] = descriptor_pb2.FileDescriptorSet.FromString((tmp_path / "set").read_bytes()).file
    for field in (
        field
        for message in compiled.message_type
        for each in [message, *message.nested_type]
        for field in each.field
    ):
        field.ClearField("json_name")
    assert compiled == descriptor_pb2.FileDescriptorProto.FromString(pb.DESCRIPTOR.serialized_pb), (
        "make proto"
    )


def test_behind_a_stuck_correction_work_is_refused_and_abandoned_work_is_never_done():
    started, release, done = threading.Event(), threading.Event(), []

    async def scenario():
        worker = ThreadPool()
        stuck = asyncio.create_task(worker.run(lambda: started.set() or release.wait()))
        await asyncio.to_thread(started.wait)
        waiting = [asyncio.create_task(worker.run(lambda: done.append(1))) for _ in range(MAX_WAITING)]
        await asyncio.sleep(0)
        with pytest.raises(Overloaded):
            await worker.run(list)
        for task in waiting:
            task.cancel()
        await asyncio.wait(waiting)
        release.set()
        await stuck
        return await worker.run(lambda: done, sheddable=False)

    assert asyncio.run(scenario()) == []


def test_a_widened_worker_has_jobs_in_hand_together():
    async def meet():
        worker, barrier = ThreadPool(), threading.Barrier(4, timeout=30)
        worker.widen(4)
        return await asyncio.gather(*(worker.run(barrier.wait) for _ in range(4)))

    assert sorted(asyncio.run(meet())) == [0, 1, 2, 3]
