import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from tests import toy

fragments = st.sampled_from(["<s>", "</s>", "<unk>", "<value>", "▁", " ", "m²", "casa"]) | st.text(max_size=3)


@given(st.lists(fragments).map("".join))
def test_any_text_survives_and_none_becomes_a_symbol(text):
    tokenizer = toy.tokenizer()
    tokens = tokenizer.encode_source(text)
    assert tokenizer.decode(tokens) == [" ".join(unicodedata.normalize("NFC", text).split())]
    assert not {
        *vars(tokenizer.symbols).values(),
        *(token for (token,) in tokenizer.stand_ins.values()),
    } & set(tokens)


def test_a_stray_bare_space_doubles_no_space():
    tokenizer = toy.tokenizer()
    space = next(token for token in range(tokenizer.target_size) if tokenizer.piece(token) == "▁")
    word = tokenizer.encode_target("casa")
    assert tokenizer.decode([*word, space, *word, space, "X"]) == ["casa casa ", ""]
