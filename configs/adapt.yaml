# What `levt adapt` trains with. That command also cleans the pairs, adds general text, and chooses the weights.
# Without those steps:
#
#   levt train adapt --workdir runs/mine data.train=memory.tmx
#
# Few pairs are soon learned by heart, so a run ends after its epochs even if minutes are left.
data:
  max_length: 72
  stand_in_share: 0.02
  inline_term_share: 0.1
train:
  start_from: en-de
  freeze: [embeddings]
  minutes: 10
  epochs: 6
  batch_tokens: 1024
  shapes: 3
  optimizer: adam
  lr: 0.003
  warmup_steps: 10
  decay_share: 0.7
  weight_decay: 0
  dropout: 0
  label_smoothing: 0
  log_every: 10
  checkpoint_every: 40
