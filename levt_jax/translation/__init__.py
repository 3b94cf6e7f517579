"""The text side of translating, free of JAX: a request becomes a plan, segments, and at last a result."""
