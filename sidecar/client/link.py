"""A wrapped client's calls to the sidecar. The proxy has Correctors."""

import logging
import threading

import grpc

from sidecar.serve.hook.tally import REPORT_SECONDS, Tally
from sidecar.serve.v1 import didyoumean_pb2 as pb
from sidecar.serve.v1.didyoumean_pb2_grpc import DidYouMeanServiceStub

_GONE = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED)
_REPORT_TIMEOUT = 2

log = logging.getLogger("didyoumean")


class Link:
    """A sidecar that fails or is late gets no more searches until it answers an empty report."""

    def __init__(
        self, stub: DidYouMeanServiceStub, metadata: tuple[tuple[str, str], ...], address: str
    ) -> None:
        self.tally, self.up = Tally(), True
        self._stub, self._metadata, self._address = stub, metadata, address
        self._closed, self._starting = threading.Event(), threading.Lock()
        self._reporter: threading.Thread | None = None

    def rescue(self, request: pb.RescueRequest, seconds: float) -> pb.RescueResponse:
        try:
            return self._stub.Rescue(request, timeout=seconds, metadata=self._metadata)
        except grpc.RpcError as error:
            if error.code() in _GONE:
                self._lose(error)
            raise

    def keep_reporting(self) -> None:
        """Called for each search, as a thread does not outlive a fork."""
        with self._starting:
            if not (self._closed.is_set() or (self._reporter and self._reporter.is_alive())):
                self._reporter = threading.Thread(target=self._run, name="didyoumean-reports", daemon=True)
                self._reporter.start()

    def close(self) -> None:
        """Sends what is left to report."""
        with self._starting:
            self._closed.set()
        if self._reporter:
            self._reporter.join()
        self.up = False

    def _run(self) -> None:
        while not self._closed.wait(REPORT_SECONDS):
            self._report()
        if self.up:
            self._report()

    def _report(self) -> None:
        report = self.tally.take() if self.up else pb.ReportRequest()
        if self.up and not (report.counts or report.outcomes):
            return
        try:
            response = self._stub.Report(report, timeout=_REPORT_TIMEOUT, metadata=self._metadata)
        except grpc.RpcError as error:
            self._lose(error)
            return
        self.tally.learn(report, response)
        if not self.up:
            self.up = True
            log.info("the sidecar at %s answers again", self._address)

    def _lose(self, error: grpc.RpcError) -> None:
        if self.up:
            self.up = False
            log.warning(
                "searches go uncorrected until the sidecar at %s answers: %s", self._address, error.details()
            )
