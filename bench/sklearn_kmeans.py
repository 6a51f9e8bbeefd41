"""Time scikit-learn's KMeans on weighted rows that bench wrote; print one JSON line."""

import argparse
import json
import time
from pathlib import Path

from safetensors.numpy import load_file
from sklearn.cluster import KMeans


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path)
    parser.add_argument("clusters", type=int)
    args = parser.parse_args()
    tensors = load_file(args.rows)
    start = time.perf_counter()
    kmeans = KMeans(args.clusters, n_init=1, max_iter=20, random_state=0)
    fitted = kmeans.fit(tensors["rows"], sample_weight=tensors["weights"])
    print(json.dumps({"seconds": time.perf_counter() - start, "objective": float(fitted.inertia_)}))


if __name__ == "__main__":
    main()
