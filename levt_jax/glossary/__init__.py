"""Glossaries: reading them from translators' files, and finding their terms in text."""

from levt_jax.glossary.glossary import Glossary
from levt_jax.glossary.matching import Match

__all__ = ["Glossary", "Match"]
