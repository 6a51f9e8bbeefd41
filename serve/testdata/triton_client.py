"""Ask a server through NVIDIA's client, once in JSON and once in its default binary form; print the answers."""

import json
import math
import sys
from typing import Any

import numpy as np
import tritonclient.http as triton
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

address, token, *smiles = sys.argv[1:]
client, headers = triton.InferenceServerClient(address), {"Authorization": f"Bearer {token}"}


def infer(model: str, binary: bool, arrays: dict[str, Any]) -> dict[str, list[Any]]:
    about = client.get_model_metadata(model, headers=headers)
    inputs = []
    for name, array in arrays.items():
        inputs.append(triton.InferInput(name, list(array.shape), np_to_triton_dtype(array.dtype)))
        inputs[-1].set_data_from_numpy(array, binary_data=binary)
    names = [output["name"] for output in about["outputs"]]
    outputs = None if binary else [triton.InferRequestedOutput(name, binary_data=False) for name in names]
    version = about["versions"][0]
    own = dict(headers)  # the client adds the JSON's length to what it is given
    result = client.infer(model, inputs, model_version=version, outputs=outputs, request_id="7", headers=own)
    assert result.get_response()["id"] == "7"
    assert all(("data" in result.get_output(name)) != binary for name in names)
    return {name: [plain(cell) for cell in result.as_numpy(name).ravel().tolist()] for name in names}


def plain(cell: bytes | str | float) -> str | float | None:
    if isinstance(cell, float) and math.isnan(cell):
        return None
    return cell.decode() if isinstance(cell, bytes) else cell


def answers(binary: bool) -> dict[str, list[Any]]:
    molecules = infer("mol", binary, {"smiles": np.array(smiles, dtype=object)})
    arrays = {
        "features": np.array([[1, 2, 3], [-1, 1, 0]], dtype=np.float32),
        "ids": np.array(["x", "y"], dtype=object),
        "edges": np.array([["n0", "x"], ["n2", "x"], ["x", "y"], ["n0", "y"], ["x", "n4"]], dtype=object),
        "weights": np.array([2, 0.5, 1, 1, 1]),
    }
    nodes = infer("net", binary, arrays)
    return {
        "scores": molecules["prediction"],
        "errors": molecules["error"],
        "classes": nodes["prediction"],
        "probabilities": nodes["probabilities"],
    }


assert client.is_server_live() and client.is_server_ready()
assert client.is_model_ready("mol", headers=headers) and not client.is_model_ready("none", headers=headers)
assert client.get_server_metadata(headers=headers)["name"] == "graphfold"
try:
    infer("mol", True, {"smiles": np.zeros(1)})
    sys.exit("numbers were taken for SMILES")
except InferenceServerException as refusal:
    assert "must hold strings" in refusal.message()
print(json.dumps([answers(binary=False), answers(binary=True)]))
