# wmt14_en_de.yaml for WMT16 Romanian to English.
# It needs accelerators, and has not been trained to the end. docs/research/levenshtein.md has every step.
#
# Put Europarl v8 and SETimes2 from http://www.statmt.org/wmt16/translation-task.html in wmt16/train, newsdev2016 in
# wmt16/validation and newstest2016 in wmt16/test. In tensorflow-datasets it is wmt16_translate/ro-en.
#
#   levt train configs/wmt14_en_de_teacher.yaml --workdir runs/ro-teacher data.source=ro data.target=en \
#       data.train=wmt16/train data.valid=wmt16/validation
#   levt distill wmt16/train distilled-ro/train --model runs/ro-teacher/model --beam 4
#   levt train configs/wmt16_ro_en.yaml --workdir runs/ro-en data.train=distilled-ro/train data.valid=wmt16/validation
data:
  source: ro
  target: en
  vocab_size: 39348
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
