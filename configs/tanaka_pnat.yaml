# PNAT on the Tanaka corpus, English to Japanese with spaces, and with slots that move: three minutes of a CPU core.
# `python -m benchmarks.pnat.word_order` runs it, and docs/research/pnat.md has its scores.
data:
  target: ja
  vocab_size: 4000
  max_length: 24
  stand_in_share: 0
model:
  family: pnat
  width: 96
  feed_forward: 384
  encoder_layers: 2
  decoder_layers: 2
train:
  steps: 1000
  batch_tokens: 1024
  shapes: 2
  warmup_steps: 50
  dropout: 0
  move_cost: 0
  predicted_order_share: 0.8
  precision: float32
  validation_pairs: 300
