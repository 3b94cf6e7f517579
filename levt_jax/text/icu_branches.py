"""The branches that an ICU choice needs in another language, each as a whole sentence.

    There {n, plural, one {is # boat} other {are # boats}}.
    one: There is # boat.        other: There are # boats.

All of a sentence's choices on the same subject are made at once, so `is` never meets `boats`.
"""

import dataclasses
from collections.abc import Callable, Collection, Iterator, Sequence

from levt_jax.text import plurals
from levt_jax.text.icu_syntax import IcuArgument, IcuChoice, IcuPart, Subject, choices_in

_Selection = Callable[[Collection[str]], str]
"""From a choice's selectors to that of the branch to take."""

_PLAIN_NUMBERS = range(32, 1000)
"""Those that a translator copies. Lower ones may become a word or a date, and higher ones get separators."""


def branches(
    sentence: Sequence[IcuPart], subject: Subject, source: str, target: str
) -> Iterator[tuple[str, list[IcuPart]]]:
    """Each selector that the translation needs, and the sentence as it reads there."""
    own = [choice for choice in choices_in(sentence) if choice.subject == subject]
    selectors = list(dict.fromkeys(selector for choice in own for selector in choice.branches))
    if subject.is_numeric:
        yield from _NumericChoice(sentence, subject, source, target).branches(selectors)
    else:
        for selector in selectors:
            yield selector, _chosen(sentence, subject, _first_of(selector))


@dataclasses.dataclass(frozen=True)
class _NumericChoice:
    sentence: Sequence[IcuPart]
    subject: Subject
    source: str
    target: str

    def branches(self, selectors: list[str]) -> Iterator[tuple[str, list[IcuPart]]]:
        ordinal, offset = self.subject.kind == "selectordinal", self.subject.offset
        exact = [selector for selector in selectors if selector not in plurals.CATEGORIES]
        names_one = not ordinal and "one" in selectors and self._singular_is_only_for_one()
        if names_one and f"={1 + offset}" not in exact:
            exact.append(f"={1 + offset}")
        for selector in exact:
            yield selector, self._exact(selector, ordinal)
        needed = plurals.categories(self.target, ordinal=ordinal)
        spoken = plurals.categories(self.source, ordinal=ordinal)
        for category in plurals.CATEGORIES:
            numbers = plurals.numbers_in(category, self.target, ordinal=ordinal)
            left = [number for number in numbers if f"={number + offset}" not in exact]
            if category not in needed:
                if category in selectors and category not in spoken:  # Such as Flutter's English `zero`.
                    yield category, self._with(_first_of(category))
            elif left or not numbers or category in (*selectors, "other"):
                yield category, self._ordinal(left) if ordinal else self._cardinal(category, left, names_one)

    def _singular_is_only_for_one(self) -> bool:
        """Whether it is like `One boat`, while the target's `one` also serves 0, as in French, or 21."""
        singular = self._with(_first_of("one"))
        shows_number = any(
            isinstance(part, IcuArgument) and part.name == self.subject.name for part in singular
        )
        is_shared = len(plurals.numbers_in("one", self.target)) > 1
        return is_shared and not shows_number and plurals.numbers_in("one", self.source) == (1,)

    def _exact(self, selector: str, ordinal: bool) -> list[IcuPart]:
        if not (selector.startswith("=") and selector[1:].isdecimal() and len(selector) < 20):
            return self._with(_first_of(selector))
        number = int(selector[1:]) - self.subject.offset
        category = plurals.category_of(number, self.source, ordinal=ordinal)
        return self._with(_first_of(selector, category), [number], is_fixed=True)

    def _cardinal(self, category: str, numbers: list[int], without_singular: bool) -> list[IcuPart]:
        def selection(available: Collection[str]) -> str:
            forms = [form for form in available if not (without_singular and form == "one")]
            return plurals.source_category(category, self.source, self.target, forms)

        form = selection(plurals.categories(self.source))
        examples = [number for number in numbers if plurals.category_of(number, self.source) == form]
        return self._with(selection, examples, is_fixed=len(numbers) == 1)

    def _ordinal(self, numbers: list[int]) -> list[IcuPart]:
        """The sentence for some of these numbers."""
        form = plurals.source_ordinal(numbers, self.source)
        examples = [one for one in numbers if plurals.category_of(one, self.source, ordinal=True) == form]
        return self._with(_first_of(form), examples, is_fixed=len(numbers) == 1)

    def _with(
        self, selection: _Selection, numbers: Sequence[int] = (), *, is_fixed: bool = False
    ) -> list[IcuPart]:
        usable = (number for number in numbers if 0 <= number < _PLAIN_NUMBERS.stop)
        examples = tuple(sorted(usable, key=lambda number: number not in _PLAIN_NUMBERS))

        def shown(argument: IcuArgument) -> IcuArgument:
            is_plain = argument.name == self.subject.name and not argument.counts and not self.subject.offset
            if is_plain or argument.counts == self.subject:
                return dataclasses.replace(argument, examples=examples, is_fixed=is_fixed)
            return argument

        return _chosen(self.sentence, self.subject, selection, shown)


def _first_of(*selectors: str) -> _Selection:
    return lambda available: next((selector for selector in selectors if selector in available), "other")


def _chosen(
    parts: Sequence[IcuPart],
    subject: Subject,
    selection: _Selection,
    shown: Callable[[IcuArgument], IcuArgument] = lambda argument: argument,
) -> list[IcuPart]:
    """The parts with each choice on the subject replaced by one branch, or by nothing if it lacks that."""
    chosen: list[IcuPart] = []
    for part in parts:
        if not isinstance(part, IcuChoice):
            chosen.append(shown(part) if isinstance(part, IcuArgument) else part)
        elif part.subject == subject:
            chosen += _chosen(part.branches.get(selection(part.branches), ()), subject, selection, shown)
        else:
            inner = {key: _chosen(one, subject, selection, shown) for key, one in part.branches.items()}
            chosen.append(IcuChoice(part.subject, inner))
    return chosen
