"""Translation memories: approved translations, looked up by how similar their sources are."""

from levt_jax.memory.memory import TranslationMemory

__all__ = ["TranslationMemory"]
