"""Other toolkits' models, turned into model folders."""
