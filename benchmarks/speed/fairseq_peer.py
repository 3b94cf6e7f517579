"""fairseq 0.12.1 on the reference checkpoint, without terms, from pieces to pieces. Runs under Python 3.8."""

import json
import statistics
import sys
import time
from pathlib import Path

import torch
from fairseq import checkpoint_utils
from fairseq.data.data_utils import collate_tokens
from fairseq.iterative_refinement_generator import IterativeRefinementGenerator

torch.set_num_threads(1)
reference = Path(sys.argv[1])
(model,), _, task = checkpoint_utils.load_model_ensemble_and_task(
    [str(reference / "model/checkpoint.pt")], arg_overrides={"data": str(reference / "model")}
)
model.eval()
words = task.source_dictionary
generator = IterativeRefinementGenerator(task.target_dictionary, max_iter=9)
lines = (reference / "golden/input.bpe.tsv").read_text(encoding="utf-8").splitlines()
sources = [words.encode_line(line.split("\t")[0], add_if_not_exist=False).long() for line in lines]
sources = sorted((torch.cat([torch.tensor([words.bos()]), source]) for source in sources), key=len)


def seconds(batch: list) -> float:
    started = time.perf_counter()
    tokens = collate_tokens(batch, words.pad(), left_pad=True)
    lengths = torch.tensor([len(source) for source in batch])
    generator.generate([model], {"net_input": {"src_tokens": tokens, "src_lengths": lengths}})
    return time.perf_counter() - started


def speed(size: int) -> float:
    return len(sources) / sum(seconds(sources[at : at + size]) for at in range(0, len(sources), size))


best = max(speed(size) for size in (30, 30, 100, 300))
latency = statistics.median(seconds([source]) for source in sources)
rows = [
    ("fairseq without terms, best batch size: sentences a second", f"{best:.0f}", ""),
    ("fairseq without terms: batch-1 median latency", f"{latency * 1e3:.1f} ms", ""),
]
print(json.dumps(rows))
