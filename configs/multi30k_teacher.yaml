# An autoregressive Transformer on Multi30k, English to German: a baseline, and a teacher for `levt distill`.
#
#   levt train configs/multi30k_teacher.yaml --workdir runs/teacher data.train=multi30k/train data.valid=multi30k/val
data:
  max_length: 48
model:
  family: autoregressive
train:
  minutes: 20
  shapes: 4
  dropout: 0.2
  weight_decay: 0.1
  validate_every: 10000
