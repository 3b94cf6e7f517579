"""The same as `levt translate`."""

import sys

from levt_jax.cli import exit_with

if __name__ == "__main__":
    exit_with(["translate", *sys.argv[1:]])
