import shutil
import socket
import subprocess
import sys

import pytest
from huggingface_hub import constants

from aurora_cot.core.errors import ModelError
from aurora_cot.models import reranker
from aurora_cot.models.embedded import hub
from aurora_cot.models.encoders import Encoder, files

pytestmark = pytest.mark.slow

PAIR = ("When do you open?", "The shop opens at nine.")


@pytest.fixture
def unbuilt(monkeypatch, tmp_path):
    files.published(reranker.NAME)
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", tmp_path / "assets")
    return Encoder(reranker.NAME, int8=True)


def test_the_text_that_answers_ranks_first_whatever_it_is_read_with():
    texts = ["Bikes are hired by the day.", "The shop opens at nine.", ""]

    scores = reranker.scores(PAIR[0], texts)

    assert max(scores) == scores[1] == reranker.scores(PAIR[0], texts[1:2])[0]
    assert reranker.scores(PAIR[0], []) == []


def test_a_reading_places_each_state_in_its_text():
    (reading,) = reranker.ENCODER.read([PAIR], layers=[2])

    places = zip(reading.tokens.offsets, reading.tokens.sequence_ids, strict=True)
    words = [PAIR[1][start:end] for (start, end), text in places if text == 1]
    assert words == ["The", "shop", "opens", "at", "nine", "."]
    assert reading.states[2].shape == (len(reading.tokens), 384)


def test_a_downloaded_model_is_built_quietly_and_without_the_network(unbuilt, monkeypatch, capfd):
    attempts = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: attempts.append(address) or [])
    capfd.readouterr()

    assert unbuilt.read([PAIR])[0].logits[0] == reranker.scores(PAIR[0], [PAIR[1]])[0]
    assert (attempts, capfd.readouterr().err) == ([], "")


def test_a_damaged_graph_says_which_folder_to_delete_and_is_then_made_again(unbuilt):
    folder = unbuilt.prepare()
    (folder / "weights.bin").write_bytes(b"cut short")

    with pytest.raises(ModelError, match="delete that folder") as error:
        unbuilt.read([PAIR])
    assert str(folder) in str(error.value)
    shutil.rmtree(folder)
    assert unbuilt.read([PAIR])


def test_a_damaged_download_says_which_folder_to_delete(unbuilt, monkeypatch, tmp_path):
    snapshot = shutil.copytree(files.published(reranker.NAME), tmp_path / "repo/snapshots/abc")
    (snapshot / "model.safetensors").write_bytes(b"cut short")
    monkeypatch.setattr(files, "published", lambda _: snapshot)

    with pytest.raises(ModelError, match="delete that folder") as error:
        unbuilt.prepare()
    assert f"{tmp_path / 'repo'} " in str(error.value)


def test_offline_the_hub_is_tried_once_and_the_error_says_what_to_do(monkeypatch):
    tries = []

    def offline(*wanted):
        tries.append(wanted)
        raise hub.Unavailable("No hub.")

    monkeypatch.setattr(hub, "download", offline)
    monkeypatch.setattr(files, "_next_try", {})
    for _ in range(2):
        with pytest.raises(ModelError, match="aurora prepare"):
            files.published("some/model")
    assert len(tries) == 1


def test_no_encoder_imports_torch():
    script = (
        "import sys; from aurora_cot.models import embedder, reranker;"
        "embedder.embed(['a']); reranker.scores('a', ['b']);"
        "print(*{'torch', 'transformers', 'sentence_transformers'} & set(sys.modules))"
    )

    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
