# multi30k.yaml on a teacher's translations. They are more regular than people's, so dropout is off.
#
#   levt distill multi30k/train distilled/train --model runs/teacher/model
#   levt train configs/multi30k_distilled.yaml --workdir runs/student data.train=distilled/train data.valid=multi30k/val
data:
  max_length: 48
train:
  minutes: 30
  dropout: 0
