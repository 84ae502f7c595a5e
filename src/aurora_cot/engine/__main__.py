"""Carries out one order, and lives no longer than its standard input stays open.

The system closes that pipe however the parent ends, so a killed parent leaves no orphan. A warm
server, whose folder is the one argument, lives on after that for as long as it is used.
"""

import asyncio
import os
import pickle
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from aurora_cot.engine import llama
from aurora_cot.engine.orders import Convert, Launch
from aurora_cot.engine.warm import Warm


def keep_out() -> None:
    """OpenVINO loads its model tools if it can, and they report their use to Intel.

    Nothing here needs torch either, which transformers would take seconds to load.
    """
    for name in ("openvino.tools.ovc", "openvino_telemetry", "torch"):
        sys.modules[name] = None  # type: ignore[assignment]


def main() -> None:
    order: Launch | Convert = pickle.load(sys.stdin.buffer)
    keep_out()
    if isinstance(order, Launch) and order.program and not order.weights.is_dir():
        program = llama.start_program(order.program, order)
        _when_unwanted(program.kill)
        os._exit(1 if program.wait() else 0)
    _when_unwanted(lambda: os._exit(0))
    if isinstance(order, Convert):
        from aurora_cot.engine.convert import convert

        for _ in convert(order):
            print(flush=True)  # the parent counts the lines
    elif order.weights.is_dir():
        from aurora_cot.engine.server import Server

        asyncio.run(Server(order).run())
    else:
        llama.serve(order)


def _when_unwanted(stop: Callable[[], None]) -> None:
    def watch() -> None:
        is_told_to_end = os.read(sys.stdin.fileno(), 1)
        if sys.argv[1:] and not is_told_to_end:
            Warm(Path(sys.argv[1])).wait_until_idle()
        stop()

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    main()
