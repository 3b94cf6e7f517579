"""The same as `levt train`."""

import sys

from levt_jax.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
