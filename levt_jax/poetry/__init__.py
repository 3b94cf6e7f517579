"""All of verse translation. Outside this package only the commands and the public names import it."""
