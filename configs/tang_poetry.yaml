# Chinese verse to English: t5-small learns to turn each line's dictionary glosses into a line of English.
# `levt poem` gives a dictionary's glosses to any model whose source language is zh-x-gloss. Both stacks train for a quarter
# of an hour of one core, on 4,841 lines: enough to test the constraints, and far too little for good English.
# The first command writes verse.u8, CC-CEDICT with each word's two commonest senses in those lines put first.
# DATA holds the poems and lexicons that benchmarks/poetry reads. Some of those translations are probably in
# copyright, so no such model ships.
#
#   python -m benchmarks.poetry glosses DATA --model t5-fr --workdir runs/zh
#   levt train configs/tang_poetry.yaml --workdir runs/zh/run train.start_from=runs/zh/t5 \
#       data.train=runs/zh/train data.valid=runs/zh/valid
#   levt poem poem.txt --model runs/zh/run --dictionary runs/zh/verse.u8
data:
  source: zh-x-gloss
  target: en
  max_length: 48
  stand_in_share: 0
train:
  freeze: [embeddings]
  steps: 400
  batch_tokens: 512
  shapes: 2
  optimizer: adam
  lr: 0.006
  warmup_steps: 16
  weight_decay: 0
  dropout: 0.05
  label_smoothing: 0
  precision: float32
  log_every: 10
  validation_pairs: 64
  checkpoint_every: 100
