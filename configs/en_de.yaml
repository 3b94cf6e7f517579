data:
  max_length: 100
  stand_in_share: 0
  inline_term_share: 0
train:
  minutes: 90
  batch_tokens: 2048
  shapes: 16
  optimizer: adam
  lr: 0.002
  warmup_steps: 30
  decay_share: 0.8
  weight_decay: 0
  dropout: 0
  label_smoothing: 0
  precision: int8
  log_every: 20
  checkpoint_every: 200
  validate_every: 400
