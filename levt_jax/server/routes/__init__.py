"""One module for each group of URLs. Handlers run on worker threads, so they may wait for the model."""
