#!/bin/sh
# The paper's ablation: term rate and BLEU in each of the four modes, with terms in the order given.
#
#   benchmarks/ablation.sh MODEL SENTENCES_WITH_TERMS.tsv REFERENCE
set -eu
model=$1 sentences=$2 reference=$3
set --
for mode in none soft no-delete hard; do
    set -- "$@" --system "$mode" "model=$model" "mode=$mode" order=given
done
exec levt evaluate "$sentences" "$reference" "$@"
