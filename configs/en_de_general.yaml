# The recipe of `en-de-general`: `en-de` converted into a Levenshtein model, and trained on its own translations.
# DATA and work/packages are those of en_de.yaml. docs/training.md explains converting.
#
#   python -m recipes.en_de_general english DATA work
#   levt distill work/english/0 work/distilled/0 --model en-de --precision float32
#   python -m recipes.en_de_general examples DATA work
#   levt train configs/en_de_general.yaml --workdir work/stage1 data.train=work/train-1.jsonl
#   python -m recipes.en_de_general heads DATA work --parts 10
#   python -m recipes.en_de_general pack DATA work
#
# Distil the parts that the model's card names in the same way. A later stage starts from the packed model: give the
# scripts `--stage 2` and the new `--parts`, and training `train.start_from=en-de-general`. The edit heads
# are fitted on a part that no stage has trained on, so training spends little on them.
#
# The examples carry their own terms, placeholders and tags, so none are added here.
data:
  max_length: 84
  stand_in_share: 0
  inline_term_share: 0
model:
  family: levenshtein
  draft: true
  decoder_layers: 3
  decoder_locality: 2
  shortlist: 6144
  ngrams: 2800000
  proofreader_layers: 5
train:
  start_from: en-de
  freeze: [embeddings, factors, encoder, proofreader]
  minutes: 56
  batch_tokens: 2304
  accumulation: 2
  shapes: 10
  optimizer: muon
  lr: 0.035
  warmup_steps: 15
  decay_share: 0.7
  weight_decay: 0
  dropout: 0
  label_smoothing: 0
  edit_share: 0.01
  log_every: 20
  checkpoint_every: 100
