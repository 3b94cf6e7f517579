# A check of the whole path, on any corpus of 1,000 pairs or more: 400 steps in about a minute on a CPU.
# It learns too little to translate well.
#
#   levt train configs/tiny.yaml --workdir runs/tiny data.train=PREFIX data.valid=PREFIX
data:
  vocab_size: 1000
  max_length: 48
model:
  width: 64
  feed_forward: 128
  encoder_layers: 1
  decoder_layers: 2
train:
  steps: 400
  batch_tokens: 768
  shapes: 2
  lr: 0.01
  warmup_steps: 20
  dropout: 0
  log_every: 20
  checkpoint_every: 100
  validation_pairs: 100
