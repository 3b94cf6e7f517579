import sys

from levt_jax.cli import main

sys.exit(main())
