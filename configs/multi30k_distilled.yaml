# The best recipe for Multi30k: a draft head, trained on a teacher's translations.
# About ten minutes on one CPU core with native bfloat16. docs/research/levenshtein.md has its scores.
#
#   levt distill multi30k/train distilled/train --model runs/teacher/model
#   levt train configs/multi30k_distilled.yaml --workdir runs/student data.train=distilled/train data.valid=multi30k/val
data:
  max_length: 48
  inline_term_share: 0.2
model:
  draft: true
  inline_terms: replace
train:
  steps: 900
  shapes: 3
  dropout: 0
