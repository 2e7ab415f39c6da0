"""`didyoumean train`"""

import json
import math
import subprocess
import sys

import pytest
from filelock import FileLock
from servers import wait_for
from support import COMMAND, error_line, run

from sidecar.cli.train import read_training_data
from sidecar.corpus import store
from sidecar.errors import UserError
from sidecar.models.models import Models
from sidecar.models.presets import DECAY
from sidecar.models.training_data import TrainingData, query_weights

DAY = 86_400


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The options that name a built index."""
    data = tmp_path_factory.mktemp("data")
    (data / "docs.txt").write_text("蓝牙耳机\n无线蓝牙音箱\n篮球鞋\n保温杯\n")
    assert run("build", "--data", data, "--index", "shop", "--docs", data / "docs.txt").returncode == 0
    return data, ["--data", str(data), "--index", "shop"]


def test_a_newly_popular_name_overtakes_an_old_one(train_tiny, tmp_path):
    log = [("歌手张伟演唱会", 5000, 0)]
    for name, searches in [("张伟", 0), ("章玮", 300)]:
        log += [("歌手章玮演唱会", searches, 365 * DAY)] * bool(searches)
        train_tiny(tmp_path, TrainingData(["演唱会门票"], query_weights(log), ["zh"]), 40)
        models = Models.open(store.current(tmp_path, "shop", "model"))
        assert models.propose("歌手彰尾演唱会")[0].text == f"歌手{name}演唱会"


def test_a_logs_dates_and_counts_and_real_pairs_reach_the_models(tmp_path):
    docs, log, pairs = (tmp_path / name for name in ("docs.txt", "log.csv", "pairs.tsv"))
    docs.write_text("sofa bed\n")
    log.write_text("query,count,date\nold,9,2025-01-01\nnew,9,2025-04-01\n")
    pairs.write_text("sofa bde\tsofa bed\t3\n")
    assert run("build", "--data", tmp_path, "--index", "shop", "--docs", docs, "--log", log).returncode == 0
    for source in (None, log):
        dataset = read_training_data(tmp_path, "shop", source, pairs, DECAY, "utf-8")
        assert dataset.queries == pytest.approx({"new": math.log(10), "old": math.log(10) / 2}, 1e-3)
        assert dataset.pairs == [("sofa bde", "sofa bed", 3)]


def test_a_killed_run_resumes_and_its_models_outlive_a_rebuild(built):
    data, index = built
    checkpoint = store.index_folder(data, "shop", "model") / "training/guide.safetensors"
    before = store.current(data, "shop", "model")
    with subprocess.Popen(
        [*COMMAND, "train", *index, "--minutes", "0.5"], stderr=subprocess.DEVNULL
    ) as first:
        try:
            wait_for(checkpoint.exists)
        finally:
            first.kill()
    assert store.current(data, "shop", "model") == before

    result = run("train", *index, "--minutes", 0.05, "--json")
    [facts] = json.loads(result.stdout)["models"]
    assert facts["steps"] > facts["resumed_at_step"] > 0
    assert "100% guide" in result.stderr
    assert not checkpoint.exists()
    assert run("build", *index, "--docs", data / "docs.txt").returncode == 0
    assert Models.open(store.current(data, "shop", "model")).score("篮牙", []).model == "guide"


def test_a_checkpoint_of_other_texts_is_not_resumed(train_tiny, tmp_path):
    def interrupt(_, progress):
        if progress.steps == 5:
            raise KeyboardInterrupt

    for fields, resumed_at in [(["wallet", "kettle"], 4), (["wallet", "blanket"], 0)]:
        with pytest.raises(KeyboardInterrupt):
            train_tiny(tmp_path, TrainingData(["wallet", "kettle"], {}, ["en"]), 10, interrupt)
        assert train_tiny(tmp_path, TrainingData(fields, {}, ["en"]), 10)[0]["resumed_at_step"] == resumed_at


def test_two_ranks_under_torchrun(built):
    data, index = built
    before = store.current(data, "shop", "model")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    command = [*torchrun, "--nproc-per-node=2", "-m", "sidecar", "train", *index, "--minutes=0.04", "--json"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    [facts] = json.loads(result.stdout)["models"]
    assert facts["ranks"] == 2
    assert store.current(data, "shop", "model") != before


def test_one_index_has_one_trainer(train_tiny, tmp_path):
    with (
        FileLock(store.index_folder(tmp_path, "shop", "model") / "training.lock"),
        pytest.raises(UserError, match="another process is training"),
    ):
        train_tiny(tmp_path, TrainingData(["wallet"], {}, ["en"]), 1)


def test_an_index_with_no_words_is_refused(train_tiny, tmp_path):
    with pytest.raises(UserError, match="no words"):
        train_tiny(tmp_path, TrainingData(["a", "!"], {}, ["en"]), 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--minutes", "0"], "--minutes must be above 0"),
        (["--preset", "huge"], "no preset huge"),
        (["--shared-ids", "tonal"], "phonetic, fuzzy, visual"),
        (["--index", "other"], "run `didyoumean build` first"),
        (["--log", "missing.txt"], "missing.txt"),
        (["--pairs", "missing.tsv"], "missing.tsv"),
    ],
)
def test_bad_input_gets_one_line(built, options, message):
    assert message in error_line(run("train", *built[1], *options))


def test_without_torch_train_says_what_to_install(built):
    code = "import sys; sys.modules['torch'] = None; from sidecar.cli.main import main; main()"
    command = [sys.executable, "-c", code, "train", *built[1]]
    assert "[models]" in error_line(subprocess.run(command, capture_output=True, text=True))
    assert subprocess.run([*command, "--only-with-gpu"]).returncode == 0
