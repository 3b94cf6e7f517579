# An autoregressive Transformer of the base size: the teacher of wmt14_en_de.yaml, and a baseline.
# It needs accelerators, and has not been trained to the end. docs/research/levenshtein.md has every step.
#
#   levt train configs/wmt14_en_de_teacher.yaml --workdir runs/teacher data.train=wmt14/train data.valid=wmt14/validation
#
# The data is raw text, neither tokenised nor cut by BPE. Take the German-English parts of Europarl v7, Common Crawl
# and News Commentary v9 from http://www.statmt.org/wmt14/translation-task.html, and the test sets from sacreBLEU:
#
#   mkdir -p wmt14
#   for side in en de; do
#       cat europarl-v7.de-en.$side commoncrawl.de-en.$side news-commentary-v9.de-en.$side > wmt14/train.$side
#   done
#   sacrebleu -t wmt13 -l en-de --echo src > wmt14/validation.en
#   sacrebleu -t wmt13 -l en-de --echo ref > wmt14/validation.de
#   sacrebleu -t wmt14/full -l en-de --echo src > wmt14/test.en
#   sacrebleu -t wmt14/full -l en-de --echo ref > wmt14/test.de
#
# Or prepare it with tensorflow-datasets, where TensorFlow is installed to extract the archives. Training can then read
# it with data.tfds=~/tensorflow_datasets/wmt14_translate/de-en/1.0.0 data.train=train data.valid=validation.
# Distilling and evaluating take files, so this writes them too:
#
#   from pathlib import Path
#
#   import tensorflow_datasets as tfds
#   import tensorflow_datasets.translate.wmt14  # Registers the name.
#
#   builder = tfds.builder("wmt14_translate/de-en", file_format="array_record")
#   builder.download_and_prepare()
#   Path("wmt14").mkdir(exist_ok=True)
#   for name, split in builder.as_data_source().items():
#       for side in ("en", "de"):
#           with open(f"wmt14/{name}.{side}", "w", encoding="utf-8") as file:
#               for pair in split:
#                   print(*pair[side].decode().split(), file=file)
data:
  vocab_size: 39843
  max_length: 256
model:
  family: autoregressive
  width: 512
  feed_forward: 2048
  heads: 8
  encoder_layers: 6
  decoder_layers: 6
  norm: layer
  encoder_norm_first: false
  decoder_norm_first: false
  bias: true
  max_positions: 1024
  length_hints: false
  locality: false
train:
  steps: 100000
  batch_tokens: 65536
  shapes: 12
  optimizer: adam
  schedule: inverse_sqrt
  lr: 0.0005
  warmup_steps: 10000
  weight_decay: 0.01
  dropout: 0.1
