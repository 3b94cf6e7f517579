# PNAT (Bao et al. 2019) on WMT14 English to German, rewritten by the teacher of wmt14_en_de_teacher.yaml.
# It needs accelerators, and has not been trained here. The sizes and the schedule are the base Transformer's,
# and are not checked against the paper. For German to English, add data.source=de data.target=en.
#
#   levt train configs/wmt14_en_de_pnat.yaml --workdir runs/pnat data.train=distilled/train data.valid=wmt14/validation
data:
  vocab_size: 39843
  max_length: 256
model:
  family: pnat
  width: 512
  feed_forward: 2048
  heads: 8
  encoder_layers: 6
  predictor_layers: 2
  decoder_layers: 6
  norm: layer
  bias: true
  decoder_positions: relative
  max_positions: 1024
  length_hints: false
  locality: false
train:
  steps: 300000
  batch_tokens: 65536
  shapes: 12
  optimizer: adam
  schedule: inverse_sqrt
  lr: 0.0005
  warmup_steps: 10000
  weight_decay: 0.01
  dropout: 0.1
