# The Levenshtein Transformer of Susanto et al. (2020), on WMT14 English to German rewritten by a teacher.
# It needs accelerators, and has not been trained to the end. docs/research/levenshtein.md has every step.
#
#   levt train configs/wmt14_en_de.yaml --workdir runs/en-de data.train=distilled/train data.valid=wmt14/validation
#
# To check it on a CPU, add train.steps=3 train.batch_tokens=256 train.shapes=1 data.max_length=32.
data:
  vocab_size: 39843
  max_length: 256
model:
  width: 512
  feed_forward: 2048
  heads: 8
  encoder_layers: 6
  decoder_layers: 6
  norm: layer
  encoder_norm_first: false
  decoder_norm_first: false
  bias: true
  max_positions: 1024
  length_hints: false
  locality: false
  max_insertions: 255
train:
  steps: 300000
  batch_tokens: 65536
  shapes: 12
  optimizer: adam
  schedule: inverse_sqrt
  lr: 0.0005
  warmup_steps: 10000
  weight_decay: 0.01
  dropout: 0.3
