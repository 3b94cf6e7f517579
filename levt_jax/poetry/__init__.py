"""All of verse translation. Outside this package only the commands and the public names import it.

Of its folders `sounds`, `key_words` and `search`, each imports only those before it.
"""
