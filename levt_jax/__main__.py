from levt_jax.cli import exit_with

exit_with()
