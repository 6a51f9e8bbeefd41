"""Time a peer as bench times graphfold."""

import time
from collections.abc import Callable
from itertools import pairwise

MOMENT = 0.5


def briefly(job: Callable[[], object]) -> float:
    """Return the seconds of the fastest run that begins within a moment."""
    marks = [time.perf_counter()]
    while marks[-1] - marks[0] < MOMENT:
        job()
        marks.append(time.perf_counter())
    return min(end - start for start, end in pairwise(marks))
