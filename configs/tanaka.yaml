# English to Japanese without spaces, on the Tanaka corpus: about ten minutes on one CPU core.
# benchmarks/word_order.py prepares the text and runs it, and docs/benchmarks.md has its scores.
data:
  target: ja
  vocab_size: 4000
  max_length: 32
model:
  draft: true
train:
  steps: 900
  batch_tokens: 1024
  shapes: 2
  dropout: 0
  validation_pairs: 300
