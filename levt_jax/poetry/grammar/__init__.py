"""Finding the words at which a line of French stops being grammatical. No other language is checked."""
