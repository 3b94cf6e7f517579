"""The steps that make `en-de`, beside `levt distill` and `levt train`. See configs/en_de.yaml."""

import argparse
from pathlib import Path

from recipes.en_de import corpus, english, nouns, packages, usual
from recipes.en_de.dictionary import Dictionary
from recipes.en_de.paradigms import lexicon


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "step", choices=("english", "packages", "examples", "nouns", "usual", "start", "pack")
    )
    parser.add_argument("data", type=Path, help="the folder of corpora that the model's card lists")
    parser.add_argument("work", type=Path, help="where the steps keep their results")
    parser.add_argument("--stage", type=int, default=1, help="of training; each draws its own examples")
    parser.add_argument("--layers", type=int, nargs="+", default=[0, 1, 3, 4, 5], help="start: the decoder's")
    args = parser.parse_args()
    teacher = args.work / "teacher"
    if args.step == "english":
        english.write_parts(args.data, args.work / "english")
    elif args.step == "packages":
        packages.write_pairs(args.work / "debs", args.work / "packages")
    elif args.step == "examples":
        corpus.write_examples(args.data, args.work, args.stage)
        corpus.write_validation(args.data, args.work / "valid.jsonl")
    elif args.step == "nouns":
        texts = [german for _, pairs in corpus.collections(args.data, teacher) for _, german in pairs]
        nouns.write_table(nouns.genders(texts), args.work / "genders.json")
        listed = Dictionary(args.data / "ding_ende" / "dictionary.tsv.gz").german["noun"]
        openers = nouns.openers([*texts, *lexicon()], {noun.lemma for noun in listed if noun.lemma[3:]})
        nouns.write_table(openers, args.work / "openers.json")
    elif args.step == "usual":
        named = (*corpus.added(args.data, args.work / "packages"), *corpus.collections(args.data, teacher))
        dictionary = Dictionary(args.data / "ding_ende" / "dictionary.tsv.gz")
        usual.write_table((one for _, own in named for one in own), dictionary, args.work / "usual.json")
    elif args.step == "pack":
        from levt_jax.storage.bundle import load_bundle, save_bundle

        save_bundle(
            load_bundle(args.work / f"stage{args.stage}" / "model"), args.work / "packed", packed=True
        )
    else:
        from levt_jax.importers.hf import import_hf
        from levt_jax.storage.bundle import save_bundle
        from recipes.en_de.start import start_model

        texts = corpus.vocabulary_texts(args.data, teacher)
        save_bundle(start_model(import_hf("google-t5/t5-small"), texts, args.layers), args.work / "start")


main()
