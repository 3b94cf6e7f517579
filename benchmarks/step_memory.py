"""The compiler's estimate of a training step's memory on each device. No step is taken, and no corpus read.

    JAX_NUM_CPU_DEVICES=8 python -m benchmarks.step_memory configs/wmt14_en_de.yaml [key=value ...]

The estimate is that of whichever backend JAX finds, for a batch of the longest sentences.
"""

import argparse
from pathlib import Path

import jax

from levt_jax.config import Config, load_config
from levt_jax.data.batching import TrainingBatch
from levt_jax.mesh import by_rows, make_mesh, row_multiple
from levt_jax.models.families import Model, make_model
from levt_jax.models.layers import Initializer
from levt_jax.storage.bundle import load_bundle
from levt_jax.storage.manifest import find_folder
from levt_jax.training.step import Stepper


def full_size(config: Config) -> Model:
    """With any tokenizer, but embeddings of the recipe's vocabulary."""
    model = make_model(config.model, load_bundle(find_folder("en-de-small")).tokenizer)
    for name in ("embedding", "source_embedding", "output_embedding"):
        if getattr(model, name) is not None:
            setattr(model, name, Initializer(None)(config.data.vocab_size, config.model.width, scale=0))
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("config", type=Path)
    parser.add_argument("overrides", nargs="*", metavar="key=value")
    args = parser.parse_args()
    config = load_config(args.config, args.overrides)
    mesh, length = make_mesh(config.mesh.devices), config.data.max_length
    stepper, multiple = Stepper(full_size(config), config, mesh), row_multiple(mesh)
    rows = multiple * max(1, config.train.batch_tokens // (length * multiple))
    tokens = jax.ShapeDtypeStruct((rows, length), "int32", sharding=by_rows(mesh))

    gradients = stepper.trace_gradients(TrainingBatch(tokens, tokens)).lower().compile().memory_analysis()
    update = stepper.trace_update().lower().compile().memory_analysis()
    gradient = gradients.output_size_in_bytes
    parts = {
        "Weights and optimiser state": update.output_size_in_bytes,
        "Gradient, and its sum if accumulated": gradient * min(2, config.train.accumulation),
        "Scratch space": max(gradients.temp_size_in_bytes, update.temp_size_in_bytes),
    }
    print(f"{stepper.parameters:,} parameters, {rows} rows of {length} tokens.")
    print(f"GiB on each of {mesh.size} × {mesh.devices[0].device_kind}:")
    for name, size in {**parts, "Total": sum(parts.values())}.items():
        print(f"{size / 2**30:7.2f}  {name}")


if __name__ == "__main__":
    main()
