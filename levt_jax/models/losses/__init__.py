"""What each model family minimises, as named mean cross-entropies in nats."""
