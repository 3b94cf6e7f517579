# The recipe of en-de-small, the model in the package. Its card is levt_jax/pretrained/en-de-small/README.md.
#
#   levt train configs/tatoeba.yaml --workdir runs/tatoeba data.train=tatoeba/train data.valid=tatoeba/valid
data:
  max_length: 48
  stand_in_share: 0.12
train:
  steps: 6000
  shapes: 6
  dropout: 0
  validate_every: 10000
