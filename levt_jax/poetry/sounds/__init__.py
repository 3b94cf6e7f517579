"""How verse sounds, and what a form demands of it: pronunciation, rhyme, metre and genres."""
