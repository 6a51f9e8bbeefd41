"""manual.py PAGE: runs the page's snippets in order, in a folder that has the examples, and checks what they leave."""

import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import pandas as pd
import torch
from ogb_folders import read_molecules
from torch_geometric.nn import global_mean_pool

torch.manual_seed(0)
torch.set_num_threads(1)
page: dict[str, Any] = {"graphs": read_molecules(Path("examples/nci"))}
for language, code in re.findall(r"^```(\w+)\n(.*?)^```", Path(sys.argv[1]).read_text(), re.MULTILINE | re.DOTALL):
    if language == "python":
        exec(code, page)
    else:
        subprocess.run(["sh", "-ec", code], check=True)

predicted = torch.tensor(pd.read_csv("club.csv").filter(like="pred_").to_numpy()).float()
torch.testing.assert_close(predicted, page["out"].softmax(1))

batch, weights = page["batch"], [weight for group in page["optimiser"].param_groups for weight in group["params"]]
h = page["encode"](batch.x.float())
for conv in page["convs"]:
    h = conv(h, batch.edge_index, batch.edge_attr.float()).relu()
unfolded, folded = page["head"](global_mean_pool(h, batch.batch)), page["folded"](batch)
torch.testing.assert_close(folded, unfolded)
gradients = [torch.autograd.grad(outputs.mean(), weights) for outputs in (folded, unfolded)]
torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)
assert len(page["fold"](batch, 3)[1]) < 0.8 * batch.num_nodes

torch.save({"epoch": 3, "state_dict": page["model"].state_dict()}, "last.ckpt")
refusal = subprocess.run(["graphfold", "import", "last.ckpt", "-o", "m"], capture_output=True, text=True)
assert refusal.returncode == 1
exec(refusal.stderr.split("\n\n")[1])
subprocess.run(["graphfold", "import", "last.safetensors", "-o", "m", "--check", "check.safetensors"], check=True)
