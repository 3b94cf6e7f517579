"""The same as `levt train`."""

import sys

from levt_jax.cli import exit_with

if __name__ == "__main__":
    exit_with(["train", *sys.argv[1:]])
