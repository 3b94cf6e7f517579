# Trains a model further on text of your own. docs/reference.md explains the keys.
#
#   levt train fine_tune --workdir runs/mine data.train=my/train data.valid=my/valid
data:
  max_length: 128
train:
  start_from: en-de
  freeze: [embeddings]
  steps: 300
  optimizer: adam
  lr: 0.0015
  weight_decay: 0
  label_smoothing: 0
  warmup_steps: 20
  shapes: 3
