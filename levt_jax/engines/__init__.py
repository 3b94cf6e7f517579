"""Running segments through a model: an engine for each family, and the scheduler that feeds them."""
