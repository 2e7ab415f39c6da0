"""Trained models through the corrector's interface, and their files."""

import math
import shutil

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from sidecar.errors import UserError
from sidecar.models import model as model_file
from sidecar.models.guide import Guide
from sidecar.models.models import KINDS, Models
from sidecar.models.runtime import Runtime
from sidecar.models.transformer import Transformer


@pytest.fixture(scope="module")
def models(folder):
    models = Models.open(folder)
    models.searches = True  # as on CUDA
    models.warm_up()
    assert models.calls == 0
    return models


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("篮牙耳机", "蓝牙耳机"),
        ("蓝球鞋", "篮球鞋"),
        ("无限篮牙音箱", "无线蓝牙音箱"),
        ("自已动手", "自己动手"),
        ("キーポード", "キーボード"),
        ("バッグアップ", "バックアップ"),
        ("しゃしんぷりんと", "写真プリント"),
        ("shashin purinto", "写真プリント"),
        ("leather walet", "Leather Wallet"),
        ("wirelessmouse", "Wireless Mouse"),
    ],
)
def test_a_typo_is_mended_in_the_documents_spelling(models, typed, meant):
    assert models.propose(typed)[0].text == meant
    scores = models.score(typed, [meant, meant[::-1]])
    assert scores.candidates[0] >= scores.typed
    assert scores.candidates[0] > scores.candidates[1]


@pytest.mark.parametrize("text", ["蓝牙耳机", "篮球鞋", "キーボード", "LEATHER wallet"])
def test_what_is_spelt_right_is_left(models, text):
    assert [each for each in models.propose(text) if each.gain >= 0] == []


def test_a_cpu_proposes_only_what_one_pass_of_an_encoder_gives(folder):
    runtime = Runtime(torch.device("cpu"))
    models = Models([kind.load(folder / f"{name}.safetensors") for name, kind in KINDS.items()], runtime)
    assert models.propose("篮牙耳机")[0].text == "蓝牙耳机"
    assert models.propose("leather walet") == []
    assert runtime.batches == 1


def test_scores_reuse_the_encoding_that_gave_the_drafts(folder, monkeypatch):
    guide = Guide.load(folder / "guide.safetensors")
    alone = guide.score("篮牙耳机", ["蓝牙耳机"])
    assert guide.score("报消流程", []) != alone[:1]
    guide.draft(["篮牙耳机"])
    monkeypatch.delattr(Transformer, "encode")
    assert guide.score("篮牙耳机", ["蓝牙耳机"]) == pytest.approx(alone, abs=1e-3)


def test_guide_changes_han_characters_only_and_judges_one_length_only(models):
    assert models.propose("篮牙耳机 Ｘ1")[0].text == "蓝牙耳机 Ｘ1"
    scores = models.score("篮牙耳机", ["蓝牙耳", "蓝牙耳机"])
    assert scores.model == "guide"
    assert [math.isnan(score) for score in scores.candidates] == [True, False]


def test_many_candidates_take_one_pass_and_score_as_each_does_alone(folder):
    guide = Guide.load(folder / "guide.safetensors")
    candidates = [char + "牙耳机" for char in "蓝篮无线音箱球鞋服自己动手已经发货保温杯"]
    together = guide.score("兰牙耳机", candidates)
    assert guide.runtime.batches == 1
    assert together[1:] == pytest.approx(
        [guide.score("兰牙耳机", [each])[1] for each in candidates], abs=1e-3
    )


def test_one_pass_agrees_with_beam_search(folder):
    guide, answers = Guide.load(folder / "guide.safetensors"), []
    for guide.tables["one_pass"] in (True, False):
        answers.append([found[0] for found in guide.propose(["篮牙耳机", "无限篮牙音箱", "报消流程"])])
    for one_pass, beam in zip(*answers, strict=True):
        assert (one_pass.text, one_pass.gain) == (beam.text, pytest.approx(beam.gain, abs=1e-3))


@settings(max_examples=60)
@given(st.text(st.sampled_from("篮牙蓝𠮷㍿İﬁｶﾞ駅きーッa \n\0.1\ud800😀\u0301") | st.characters(), max_size=40))
def test_no_text_raises_or_disables_the_models(models, text):
    assert text not in [proposal.text for proposal in models.propose(text)]
    assert len(models.score(text, ["", text[1:], "<pad>", text * 3]).candidates) == 4
    assert not models.failed


def test_a_device_error_leaves_the_snapshot_alone(folder, monkeypatch, caplog):
    def fail(*_):
        raise RuntimeError("CUDA error: an illegal memory access was encountered")

    models = Models.open(folder)
    with monkeypatch.context() as patch:
        patch.setattr(Transformer, "encode", fail)
        assert models.propose("篮牙耳机") == []
    assert (models.failed, models.score("篮牙耳机", []), models.calls) == (True, None, 1)
    assert "snapshot alone" in caplog.text


def _rewrite(path, change):
    tensors, about = model_file.read_tensors(path)
    change(about)
    model_file.write_tensors(path, tensors, about)


def _of_a_later_format(path):
    tensors, about = model_file.read_tensors(path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(model_file, "FORMAT", model_file.FORMAT + 1)
        model_file.write_tensors(path, tensors, about)


def _flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(b""), "header"),
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "incomplete"),
        (_flip_a_bit, "damaged"),
        (_of_a_later_format, "format is 2"),
        (lambda path: shutil.copy(path.with_stem("catalog"), path), "holds a catalog model"),
        (lambda path: _rewrite(path, lambda about: about["tables"].update(characters="蓝")), "do not fit"),
    ],
)
def test_a_bad_file_is_refused_by_name(folder, tmp_path, spoil, cause):
    copy = shutil.copytree(folder, tmp_path / "copy")
    spoil(copy / "guide.safetensors")
    with pytest.raises(UserError, match=rf"guide\.safetensors.*{cause}.*train it again"):
        Models.open(copy)
