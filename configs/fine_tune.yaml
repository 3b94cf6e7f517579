# Trains a model further on text of your own. docs/reference.md explains the keys.
#
#   levt train configs/fine_tune.yaml --workdir runs/mine train.start_from=MODEL data.train=my/train data.valid=my/valid
data:
  max_length: 128
train:
  start_from: en-de-small
  freeze: [embeddings]
  steps: 300
  warmup_steps: 20
  shapes: 3
