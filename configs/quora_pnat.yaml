# PNAT on Quora's duplicate questions, as paraphrases. The files are PREFIX.src and PREFIX.tgt.
# docs/research/pnat.md has its scores.
#
#   levt train configs/quora_pnat.yaml --workdir runs/quora data.train=quora/train data.valid=quora/valid
data:
  source: src
  target: tgt
  max_length: 32
  stand_in_share: 0.01
model:
  family: pnat
  decoder_layers: 2
train:
  steps: 400
  batch_tokens: 1536
  shapes: 2
  warmup_steps: 50
  dropout: 0
  precision: float32
  validation_pairs: 500
