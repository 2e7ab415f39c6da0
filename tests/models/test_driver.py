"""A GPU that torch cannot use is named, with what to install."""

import pytest
import torch

from sidecar.models import driver


@pytest.mark.parametrize(
    ("has", "needs", "advice"),
    [
        (12, 13, "install driver 580 or later, or a torch for CUDA 12"),
        (13, 14, "install a later driver, or a torch for CUDA 13"),
        (13, 0, "install one with CUDA"),
        (13, 13, ""),
        (13, 12, ""),
        (0, 13, ""),
        (13, None, ""),
    ],
)
def test_the_advice_fits_the_driver_and_the_build(monkeypatch, has, needs, advice):
    monkeypatch.setattr(driver, "driver_cuda", lambda: has)
    monkeypatch.setattr(driver, "torch_cuda", lambda: needs)
    assert driver.gpu_trouble().rpartition(": ")[2] == advice


def test_the_build_is_read_as_torch_itself_gives_it():
    assert driver.torch_cuda() == int(float(torch.version.cuda or 0))
