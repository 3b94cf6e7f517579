# PNAT on Multi30k, English to German. It learns from people's translations, and better from a teacher's.
# It takes 5 to 12 minutes of one CPU core. docs/research/pnat.md has its scores.
#
#   levt train configs/multi30k_pnat.yaml --workdir runs/pnat data.train=multi30k/train data.valid=multi30k/val
data:
  max_length: 48
model:
  family: pnat
  decoder_layers: 2
train:
  steps: 1200
  batch_tokens: 1536
  shapes: 3
  warmup_steps: 50
  dropout: 0
  precision: float32
  validate_every: 300
  validation_pairs: 500
