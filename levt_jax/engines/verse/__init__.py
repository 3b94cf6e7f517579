"""Writing verse with a model: the searches of `levt poem`, and what they ask of it."""
