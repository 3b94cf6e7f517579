"""Which of a poem's words matter most, and how a dictionary translates them."""
