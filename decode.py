"""The same as `levt translate`."""

import sys

from levt_jax.cli import main

if __name__ == "__main__":
    sys.exit(main(["translate", *sys.argv[1:]]))
