# Turns an imported model, by default t5-small, into a Levenshtein model with a draft. See docs/training.md.
#
#   levt import hf google-t5/t5-small t5-small
#   levt distill my/text distilled/train --model t5-small --beam 1
#   levt train configs/t5_small_en_de.yaml --workdir runs/general data.train=distilled/train data.valid=my/valid
data:
  max_length: 96
  stand_in_share: 0.03
model:
  family: levenshtein
  draft: true
  decoder_layers: 3
  decoder_locality: 2
  shortlist: 6144
  ngrams: 2200000
train:
  start_from: t5-small
  freeze: [embeddings, encoder]
  minutes: 120
  batch_tokens: 2048
  shapes: 8
  optimizer: adam
  lr: 0.015
  warmup_steps: 20
  decay_share: 0.8
  weight_decay: 0
  dropout: 0
  edit_share: 0.125
  precision: float32
  log_every: 20
  checkpoint_every: 100
  validate_every: 500
  validation_pairs: 300
