# What each genre demands, unless the caller says otherwise.
#   semantic  The share of the key words' priority that becomes terms.
#   formal    The share of the rhyme and syllable demands that must hold.
#   price     What losing a term of priority 1 adds to a line's score, in nats.
#   penalty   The weight of violated constraints in the weighting's loss.
#   schemes   The one that fits the source best is taken. "source" is whichever of its lines rhyme.
#   metres    By target language.
# 0.95 and 0.75 are the paper's. docs/research/poetry.md has the source of the other thresholds.
regulated:
  semantic: 0.95
  formal: 0.9
  price: 40
  penalty: 1.0
  schemes: ABCB
  metres: {en: 10, de: 10, fr: 12}
narrative:
  semantic: 0.7
  formal: 0.5
  price: 25
  penalty: 0.5
  schemes: ABCB
free:
  semantic: 0.5
  formal: 0.75
  price: 25
  penalty: 0.25
  schemes: source
sonnet:
  semantic: 0.95
  formal: 0.9
  price: 14
  penalty: 1.0
  schemes: ABABCDCDEFEFGG ABBACDDCEFGEFG ABBACDDCEFEFEF ABBACDDCEEFGFG ABBACDDCEEFGGF
  metres: {en: 10 01, de: 10 01, fr: 12 xxxxx1}
none:
  semantic: 0
  formal: 0
  price: 0
  penalty: 0
