"""`levt adapt`: what it does before and after a training run on a user's own translations."""
