"""Changing an existing translation as little as its terms allow. `revising` is the way in."""
