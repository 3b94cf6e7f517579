"""Plain text: words, sentences, protected spans and tokenizers."""
