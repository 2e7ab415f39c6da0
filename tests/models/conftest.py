"""Tiny models, really trained. Their clock counts steps, so that a slow machine gets the same weights."""

from dataclasses import replace
from itertools import count

import pytest
import torch

from sidecar.corpus import store
from sidecar.models.presets import PRESETS
from sidecar.models.train import TrainingOptions, train
from sidecar.models.training_data import TrainingData

FIELDS = [
    *["蓝牙耳机", "无线蓝牙音箱", "篮球鞋", "篮球服", "自己动手", "已经发货", "保温杯", "报销流程", "消防车"],
    *["ワイヤレス イヤホン", "キーボード", "写真プリント", "バックアップ", "東京タワー", "異動届"],
    *["Wireless Mouse", "Leather Wallet", "Coffee Grinder"],
]


@pytest.fixture(scope="session")
def train_tiny():
    def train_tiny(data, dataset, steps, report=lambda kind, progress: None):
        torch.set_num_threads(1)
        with pytest.MonkeyPatch.context() as patch:
            for presets in PRESETS.values():
                tiny = replace(presets["small"], width=64, heads=2, pair_slots=256, batch_tokens=384)
                patch.setitem(presets, "tiny", replace(tiny, encoder_layers=1, learning_rate=0.01))
            plan = TrainingOptions(steps * len(dataset.kinds()) / 60, "tiny")
            return train(data, "shop", dataset, plan, report, count().__next__)

    return train_tiny


@pytest.fixture(scope="session")
def folder(train_tiny, tmp_path_factory):
    """Holds both models."""
    data = tmp_path_factory.mktemp("data")
    train_tiny(data, TrainingData(FIELDS, {}, ["en", "zh", "ja"]), 200)
    return store.current(data, "shop", "model")
