"""Time a served model on lists of questions that bench wrote, with no server; print the seconds of each list."""

import json
import sys
from pathlib import Path

import numpy as np
import torch
from peer_clock import briefly
from served_models import Inputs, load


def main() -> None:
    lists, predict, cores = json.loads(Path(sys.argv[1]).read_bytes()), load(*sys.argv[2:]), torch.get_num_threads()

    def seconds(questions: list[Inputs], threads: int) -> float:
        torch.set_num_threads(threads)
        ready = [{k: np.float32(v) if k == "features" else v for k, v in question.items()} for question in questions]
        with torch.inference_mode():
            return briefly(lambda: [predict(question) for question in ready])

    print(json.dumps([min(seconds(questions, threads) for threads in {1, cores}) for questions in lists]))


if __name__ == "__main__":
    main()
