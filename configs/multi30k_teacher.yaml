# An autoregressive Transformer on Multi30k, English to German: a baseline, and a teacher for `levt distill`.
# About ten minutes on one CPU core. docs/research/levenshtein.md has its scores.
#
#   levt train configs/multi30k_teacher.yaml --workdir runs/teacher data.train=multi30k/train data.valid=multi30k/val
data:
  max_length: 48
model:
  family: autoregressive
train:
  steps: 2000
  shapes: 4
  dropout: 0.1
  validation_pairs: 500
