# The recipe of `en-de`. Its card, levt_jax/pretrained/en-de/README.md, lists the corpora that DATA must hold.
#
#   python -m recipes.en_de english DATA work
#   levt distill work/english/0 work/teacher/0 --model hf:google-t5/t5-small --beam 1 --precision int8
#   python -m recipes.en_de examples DATA work
#   python -m recipes.en_de nouns DATA work
#   python -m recipes.en_de start DATA work
#   levt train configs/en_de.yaml --workdir work/stage1 train.start_from=work/start data.train=work/train-1.jsonl data.valid=work/valid.jsonl
#   python -m recipes.en_de pack DATA work
#
# Distil parts 0 to 7 in the same way. The second stage starts from the packed model: distil parts 8 to 13, give the
# scripts `--stage 2`, and training `train.start_from=en-de`. The third needs about four parts, and Debian 12:
#
#   (mkdir work/debs && cd work/debs && apt-get download $(grep -v '^#' ../../recipes/en_de/packages.txt))
#   python -m recipes.en_de packages DATA work
#   python -m recipes.en_de usual DATA work
#   python -m recipes.en_de examples DATA work --stage 3
#   levt train configs/en_de.yaml --workdir work/stage3 train.start_from=en-de data.train=work/train-3.jsonl train.lr=0.0015 train.minutes=100
#   python -m recipes.en_de pack DATA work --stage 3
#
# The examples carry their own terms, placeholders and tags, so none are added here.
data:
  max_length: 100
  stand_in_share: 0
  inline_term_share: 0
train:
  minutes: 86
  batch_tokens: 2048
  shapes: 16
  optimizer: adam
  lr: 0.003
  warmup_steps: 50
  decay_share: 0.8
  weight_decay: 0
  dropout: 0
  label_smoothing: 0
  log_every: 50
  checkpoint_every: 300
  validate_every: 600
