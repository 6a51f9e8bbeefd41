"""Run the peer's script unchanged, but wait for a line of input before its clock starts and after it ends.

Many can then load and compile at once, and still be timed one at a time.
"""

import importlib
import sys
import time
from pathlib import Path

import torch

WAKING_SECONDS = 0.5


def pause() -> None:
    print("paused", flush=True)
    if not sys.stdin.readline():
        sys.exit("the benchmark has gone")


class Clock:
    started = False

    def perf_counter(self) -> float:
        if not self.started:
            self.started = True
            torch.cuda.synchronize()
            pause()
            # An idle GPU and an idle core both slow their clocks.
            cell, until = torch.zeros(1, device="cuda"), time.perf_counter() + WAKING_SECONDS
            while time.perf_counter() < until:
                cell.add_(1)
            torch.cuda.synchronize()
        return time.perf_counter()


def main() -> None:
    sys.argv.pop(0)
    script = Path(sys.argv[0])
    sys.path.insert(0, str(script.parent))
    sys.dont_write_bytecode = True
    peer = importlib.import_module(script.stem)
    vars(peer)["time"] = Clock()
    peer.main()
    pause()


if __name__ == "__main__":
    main()
