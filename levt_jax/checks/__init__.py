"""Audits of a translation against its source. They need no model, so they serve people's translations too."""

from levt_jax.checks.audit import Finding, findings
from levt_jax.checks.language import foreign_language

__all__ = ["Finding", "findings", "foreign_language"]
