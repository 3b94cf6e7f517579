"""Changing an existing translation as little as need be: a person's, a memory's or the model's own."""
