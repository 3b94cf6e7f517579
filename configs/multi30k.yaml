# A Levenshtein Transformer of 2.2M parameters on Multi30k, English to German: 30 minutes on one CPU core.
# docs/benchmarks.md has its scores.
#
#   levt train configs/multi30k.yaml --workdir runs/multi30k data.train=multi30k/train data.valid=multi30k/val
data:
  max_length: 48
train:
  minutes: 30
