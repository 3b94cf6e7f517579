"""The plural categories that formats of app strings ask for."""

from levt_jax.text.plurals import categories, source_category

__all__ = ["categories", "source_category"]
