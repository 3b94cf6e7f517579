import random

import pytest
import sacrebleu
from sacrebleu.significance import PairedTest

from levt_jax.evaluation.quality import RESAMPLES, Scorer

_chance = random.Random(0)
REFERENCES = [" ".join(f"w{_chance.randrange(99)}" for _ in range(8)) for _ in range(60)]
ALL = range(len(REFERENCES))


def damaged(share, seed):
    chance = random.Random(seed)
    return [
        " ".join("x" if chance.random() < share else word for word in line.split()) for line in REFERENCES
    ]


def test_scores_are_sacrebleus_on_every_subset():
    output = damaged(0.2, 1)
    [whole], [part] = Scorer(REFERENCES).score([output], [ALL, range(9)])
    for quality, end in ((whole, None), (part, 9)):
        assert quality.bleu.value == pytest.approx(
            sacrebleu.corpus_bleu(output[:end], [REFERENCES[:end]]).score
        )
        assert quality.chrf.value == pytest.approx(
            sacrebleu.corpus_chrf(output[:end], [REFERENCES[:end]]).score
        )


def test_significance_against_the_first_system():
    systems = [damaged(0.3, 1), damaged(0.3, 1), damaged(0.3, 2), damaged(0.05, 3)]
    [(first, same, alike, better)] = Scorer(REFERENCES).score(systems, [ALL])
    assert first.bleu.p is None
    assert same.bleu.p == same.chrf.p == 1
    assert alike.bleu.p > 0.05
    assert better.bleu.p == better.chrf.p == 1 / (RESAMPLES + 1)


def test_p_agrees_with_approximate_randomisation():
    systems = [damaged(0.3, 1), damaged(0.24, 5)]
    test = PairedTest(
        list(enumerate(systems)), {"BLEU": sacrebleu.BLEU()}, [REFERENCES], "ar", n_samples=2000
    )
    [(_, second)] = Scorer(REFERENCES).score(systems, [ALL])
    assert second.bleu.p == pytest.approx(test()[1]["BLEU"][1].p_value, abs=0.04)


def test_p_depends_on_the_seed_and_not_on_other_systems():
    scorer, pair = Scorer(REFERENCES), [damaged(0.3, 1), damaged(0.3, 2)]
    [alone] = scorer.score(pair, [ALL], seed=1)
    assert scorer.score([*pair, REFERENCES], [ALL], seed=1)[0][:2] == alone
    assert scorer.score(pair, [ALL], seed=2)[0] != alone


def test_unspaced_references_are_scored_by_character():
    scorer = Scorer(["赤い自転車を買った。"])
    assert "tok:char" in scorer.signatures["bleu"]
    assert scorer.score([["青い自転車を買った。"]], [[0]])[0][0].bleu.value > 80
    assert "tok:13a" in Scorer(["Das Wort 犬 heißt Hund."]).signatures["bleu"]


def test_chinese_has_sacrebleus_own_tokenizer():
    reference, output = (
        "请在 2031 年之前安装 Debian 和 LibreOffice。",
        "请在 2032 年以前安装 Debian 与 LibreOffice。",
    )
    expected = sacrebleu.corpus_bleu([output], [[reference]], tokenize="zh").score
    assert Scorer([reference]).bleu([output]) == pytest.approx(expected)
    assert expected < sacrebleu.corpus_bleu([output], [[reference]], tokenize="char").score - 10
    assert "tok:char" in Scorer(["東京都知事選挙"], "ja").signatures["bleu"]
