# Turns t5-small into a Levenshtein model with a draft: the recipe of `en-de-general`.
# docs/training.md has the steps for other models, and docs/benchmarks.md the scores.
#
#   levt import hf google-t5/t5-small t5-small
#   levt distill my/text distilled/train --model t5-small --beam 1
#   levt train configs/t5_small_en_de.yaml --workdir runs/general data.train=distilled/train data.valid=my/valid
#
# The embeddings and the encoder are kept and frozen: they already read the source well, and cost no backward pass.
# The decoder's last `decoder_layers` are kept, without the causal mask. T5's relative positions are mirrored, and a
# bias favours neighbours and the diagonal. The draft's frames, the placeholder and the deletion and insertion heads
# are new, and drawn to the scale of the kept weights.
#
# The vocabulary is kept whole. A draft chooses among the `shortlist` commonest pieces of the targets, and those of its
# own source and terms, so names, numbers and unseen words can be copied.
#
# T5 cuts a German word into many pieces, and frames that choose independently often mix two spellings. So a Kneser-Ney
# trigram model in `ngrams` hashed rows is counted from at most 20M target pieces when the run starts. A beam of 8 goes
# over each frame's 8 best pieces and the blank, and adds the trigrams' scores. Paths that end alike pool their
# probability, so a piece that no single frame is sure of is still written. That needs no further pass of the network.
data:
  max_length: 96
  stand_in_share: 0.03
model:
  family: levenshtein
  draft: true
  decoder_layers: 3
  decoder_locality: 2
  shortlist: 6144
  ngrams: 2200000
train:
  start_from: t5-small
  freeze: [embeddings, encoder]
  minutes: 120
  batch_tokens: 2048
  shapes: 8
  optimizer: adam
  lr: 0.015
  warmup_steps: 20
  decay_share: 0.8
  weight_decay: 0
  dropout: 0
  edit_share: 0.125
  precision: float32
  log_every: 20
  checkpoint_every: 100
  validate_every: 500
  validation_pairs: 300
