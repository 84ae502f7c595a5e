import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from aurora_cot.core.errors import InputError
from aurora_cot.models import embedder

pytestmark = pytest.mark.slow

TEXTS = ["A kitten drinks milk.", "Interest rates rose.", ""]


def test_the_nearest_text_is_the_closest_in_meaning():
    vectors = embedder.embed(TEXTS)

    scores, rows = embedder.nearest(vectors, embedder.embed(["a young cat", "bank loans"]), 9)

    assert (vectors.dtype, vectors.shape) == (np.float32, (3, embedder.DIMENSIONS))
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert rows.shape == (2, 3)
    assert rows[:, 0].tolist() == [0, 1]
    assert (np.diff(scores) <= 0).all()


def test_nothing_is_near_among_no_vectors():
    _, rows = embedder.nearest(embedder.embed([]), np.ones((1, embedder.DIMENSIONS), "f"), 3)

    assert rows.shape == (1, 0)


def test_threads_get_the_same_vectors():
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(embedder.embed, [TEXTS] * 4))

    assert all(np.allclose(result, results[0], atol=1e-5) for result in results)


def test_on_macos_faiss_tolerates_another_openmp_and_keeps_to_one_thread(monkeypatch):
    vectors = embedder.embed(TEXTS)
    import faiss

    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(sys, "platform", "darwin")

    def search():
        faiss.omp_set_num_threads(4)
        embedder.nearest(vectors, vectors, 1)
        return faiss.omp_get_max_threads()

    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(search).result() == 1
    assert os.environ["KMP_DUPLICATE_LIB_OK"] == "TRUE"


def test_naming_sources_imports_no_heavy_library():
    script = (
        "import sys; from aurora_cot.knowledge import Sources;"
        "Sources(['wikipedia', 'wikipedia-package', '.']);"
        "print(*{'torch', 'faiss', 'langchain_community', 'wikipedia'} & set(sys.modules))"
    )

    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


def test_search_uses_our_embedder_unless_another_is_named():
    ours = embedder.for_search()

    assert (ours.name, ours.dimensions) == (embedder.NAME, embedder.DIMENSIONS)
    assert np.array_equal(ours.passages(TEXTS), embedder.embed(TEXTS))


def test_a_users_embedder_has_its_own_name_width_and_prompts(monkeypatch, tmp_path):
    from sentence_transformers import SentenceTransformer

    prompts = {"query": "question: ", "document": ""}
    SentenceTransformer(embedder.NAME, prompts=prompts, truncate_dim=64).save(str(tmp_path / "own"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AURORA_EMBEDDER", "own")

    theirs = embedder.for_search()

    assert theirs.name == str((tmp_path / "own").resolve())
    assert theirs.passages([]).shape == (0, theirs.passages(TEXTS).shape[1])
    assert np.allclose(theirs.queries(["milk"]), theirs.passages(["question: milk"]), atol=1e-5)
    assert np.allclose(np.linalg.norm(theirs.passages(TEXTS), axis=1), 1)


def test_an_embedder_that_cannot_be_used_is_refused_with_the_cause(monkeypatch, tmp_path):
    monkeypatch.setenv("AURORA_EMBEDDER", str(tmp_path))
    with pytest.raises(InputError, match=r"AURORA_EMBEDDER names .* cannot be loaded"):
        embedder.for_search().queries(TEXTS)

    monkeypatch.setattr(embedder, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"\[embedder\]"):
        embedder.for_search()
