"""Finding a segment's locks in a translation that was written with none of them forced.

locks    [Preis]  [<value>]
tokens   ▁Der  ▁Pre  is  ▁ist  <value>  .
marks    -     0     0   -     1        -
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from levt_jax.text.spans import Span
from levt_jax.text.tokenizer import FREE, PieceTraits, Tokenizer
from levt_jax.translation.segments import Form, Output, Segment


class LockFinder:
    def __init__(self, tokenizer: Tokenizer, traits: PieceTraits) -> None:
        self._tokenizer, self._traits = tokenizer, traits
        self._numbered = len(tokenizer.stand_ins["value"]) > 1

    def marked(self, segment: Segment, output: Output) -> Output | None:
        """The output with every lock marked, as a constrained search would leave it. None if one is missing.

        Each lock needs whole words of its own, and those that must keep their order have to be in it.
        """
        locks, tokens = segment.locks, output.tokens
        firsts = Counter(forms[0].pieces[0] for forms in segment.forms)
        # Where a stand-in is one of a kind, the model has shown which span it means.
        queued = [
            segment.keeps_order(lock)
            and not (lock.movable and self._numbered and firsts[forms[0].pieces[0]] == 1)
            for lock, forms in zip(locks, segment.forms, strict=True)
        ]
        turns = sorted(
            range(len(locks)), key=lambda index: 0 if queued[index] else 1 / len(locks[index].text)
        )
        marks, chosen, after = [FREE] * len(tokens), {}, 0
        for index in turns:
            places = self._places(tokens, segment.forms[index], after if queued[index] else 0)
            place = next((one for one in places if max(marks[slice(*one[0])]) == FREE), None)
            if place is None:
                return None
            (start, end), chosen[index] = place
            marks[start:end], after = [index] * (end - start), end if queued[index] else after

        # The model may have spelt a term with other pieces than the tokenizer does.
        cells: list[tuple[int, int]] = []
        for token, mark in zip(tokens, marks, strict=True):
            if mark == FREE:
                cells.append((token, mark))
            elif mark in chosen:
                cells += [(piece, mark) for piece in chosen.pop(mark).pieces]
        return output._replace(tokens=[token for token, _ in cells], marks=[mark for _, mark in cells])

    def _places(self, tokens: list[int], forms: Sequence[Form], first: int) -> Iterator[tuple[Span, Form]]:
        """Each run of tokens from `first` on whose text is one of the forms, from the left."""
        traits, longest = self._traits, max(len(form.text) for form in forms)
        if traits.stand_in[forms[0].pieces[0]]:
            own = (place for place in range(first, len(tokens)) if tokens[place] == forms[0].pieces[0])
            yield from (((place, place + 1), forms[0]) for place in own)
            return
        for start in range(first, len(tokens)):
            attached = start > 0 and bool(traits.joins_left[tokens[start]])
            before = tokens[start - 1]
            if start and (traits.joins_right[before] or (attached and not traits.opens[before])):
                continue
            for stop in range(start + 1, len(tokens) + 1):
                text = self._tokenizer.decode(tokens[start:stop])[0].strip()
                if len(text) > longest + 2 or traits.stand_in[tokens[stop - 1]]:
                    break
                goes_on = stop < len(tokens) and (
                    traits.joins_right[tokens[stop - 1]] or traits.joins_left[tokens[stop]]
                )
                for form in () if goes_on else forms:
                    if (form.text, form.attached) == (text, attached):
                        yield (start, stop), form
