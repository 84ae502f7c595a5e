"""Loads the small torch models that run beside the chat model."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from aurora_cot.core.errors import AuroraError

# transformers imports its parts lazily, and fails when two threads do so at once.
_lock = threading.Lock()


@contextmanager
def quietly(folder: Path, role: str) -> Iterator[None]:
    """Import and load inside this: one model at a time, and with no progress bar."""
    with _lock:
        from transformers.utils import logging

        had_bars = logging.is_progress_bar_enabled()
        logging.disable_progress_bar()
        try:
            yield
        except ImportError:
            raise  # the install is at fault, and downloading again would not help
        except Exception as error:
            raise AuroraError(
                f"The {role} model in {folder.parents[1]} cannot be loaded "
                f"({type(error).__name__}); delete that folder and it will be downloaded again."
            ) from error
        finally:
            if had_bars:
                logging.enable_progress_bar()


@cache
def pair_classifier(folder: Path, role: str, *, halved: bool = False) -> tuple[Any, Any]:
    """The tokenizer and the model of a cross-encoder, `halved` to bfloat16 where that is faster."""
    with quietly(folder, role):
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        # An older torch cannot tell what the processor has.
        has: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
        dtype = "bfloat16" if halved and has.get("avx512_bf16") else "float32"
        model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=dtype)
        return AutoTokenizer.from_pretrained(folder), model.eval().requires_grad_(False)
