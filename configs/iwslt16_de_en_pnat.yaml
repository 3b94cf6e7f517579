# PNAT (Bao et al. 2019) on IWSLT16 German to English, in the paper's batches of 2,048 tokens. It has not been
# trained here. The sizes are those usual for non-autoregressive models on this corpus, and are not checked
# against the paper. For a teacher, add model.family=autoregressive model.predictor_layers=1.
#
#   levt train configs/iwslt16_de_en_pnat.yaml --workdir runs/pnat data.train=distilled/train data.valid=iwslt16/valid
data:
  source: de
  target: en
  vocab_size: 32000
  max_length: 128
model:
  family: pnat
  width: 278
  feed_forward: 507
  heads: 2
  encoder_layers: 5
  predictor_layers: 2
  decoder_layers: 5
  norm: layer
  bias: true
  decoder_positions: relative
  length_hints: false
  locality: false
train:
  steps: 250000
  batch_tokens: 2048
  shapes: 8
  optimizer: adam
  lr: 0.0003
  warmup_steps: 746
  decay_share: 1
  weight_decay: 0.01
  dropout: 0.1
