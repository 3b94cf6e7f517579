"""Pickles as plain data. No module is imported and nothing is called: a call becomes a record of itself."""

import pickletools
from dataclasses import dataclass, field
from typing import Any, BinaryIO

MAX_INSTRUCTIONS = 2_000_000

_LITERALS = {
    *("NONE", "INT", "BININT", "BININT1", "BININT2", "LONG", "LONG1", "LONG4", "FLOAT", "BINFLOAT"),
    *("BINSTRING", "SHORT_BINSTRING", "BINUNICODE", "SHORT_BINUNICODE", "BINUNICODE8"),
    *("BINBYTES", "SHORT_BINBYTES", "BINBYTES8", "BYTEARRAY8"),
}


@dataclass(eq=False, repr=False)
class Record:
    """A class or function that the pickle names, or what calling it would have made."""

    name: str
    arguments: Any = ()
    state: Any = None


@dataclass(repr=False)
class Pickle:
    """A pickle's value, and its persistent ids: references to data that is stored outside it."""

    value: Any = None
    references: list[Any] = field(default_factory=list)


def read_pickle(stream: BinaryIO) -> Pickle:
    """Reads one binary pickle, leaving the stream just after it. Raises ValueError if it is malformed."""
    machine = _Machine()
    for count, (opcode, argument, position) in enumerate(pickletools.genops(stream)):
        if count == MAX_INSTRUCTIONS:
            raise ValueError(f"its pickle has over {MAX_INSTRUCTIONS} instructions")
        try:
            machine.execute(opcode.name, argument)
        except (LookupError, ValueError):
            raise ValueError(f"unexpected {opcode.name} at byte {position} of its pickle") from None
    return machine.result


class _Machine:
    """The pickle stack machine.

    `pickle.Unpickler` can be restricted too, but it allocates whatever size a file states, and hashing a
    deeply nested key overflows the C stack.
    """

    def __init__(self) -> None:
        self.result = Pickle()
        self._stack: list[Any] = []
        self._marked: list[list[Any]] = []
        self._memo: dict[int, Any] = {}

    def execute(self, instruction: str, argument: Any) -> None:
        match instruction:
            case "PROTO" | "FRAME":
                pass
            case "STOP":
                self.result.value = self._stack.pop()
            case "MARK":
                self._marked.append(self._stack)
                self._stack = []
            case "POP":
                self._stack.pop()
            case "POP_MARK":
                self._since_mark()
            case "BINPUT" | "LONG_BINPUT":
                self._memo[argument] = self._stack[-1]
            case "MEMOIZE":
                self._memo[len(self._memo)] = self._stack[-1]
            case "APPEND":
                self._append(self._last(1))
            case "APPENDS" | "ADDITEMS":
                self._append(self._since_mark())
            case "SETITEM":
                self._set_items(self._last(2))
            case "SETITEMS":
                self._set_items(self._since_mark())
            case "BUILD":
                state = self._stack.pop()
                if isinstance(self._stack[-1], Record):
                    self._stack[-1].state = state
            case _:
                value = self._value(instruction, argument)  # This may swap the stack.
                self._stack.append(value)

    def _value(self, instruction: str, argument: Any) -> Any:
        match instruction:
            case _ if instruction in _LITERALS:
                return argument
            case "NEWTRUE" | "NEWFALSE":
                return instruction == "NEWTRUE"
            case "BINGET" | "LONG_BINGET":
                return self._memo[argument]
            case "EMPTY_DICT":
                return {}
            case "EMPTY_LIST" | "EMPTY_SET":
                return []
            case "EMPTY_TUPLE":
                return ()
            case "TUPLE1" | "TUPLE2" | "TUPLE3":
                return tuple(self._last(int(instruction[-1])))
            case "TUPLE" | "FROZENSET":
                return tuple(self._since_mark())
            case "GLOBAL":
                return Record(argument.replace(" ", "."))
            case "STACK_GLOBAL":
                return Record(".".join(part for part in self._last(2) if isinstance(part, str))[:256])
            case "REDUCE" | "NEWOBJ":
                callee, arguments = self._last(2)
                if isinstance(callee, Record):
                    return {} if callee.name == "collections.OrderedDict" else Record(callee.name, arguments)
            case "BINPERSID":
                self.result.references.append(self._stack.pop())
                return self.result.references[-1]
        raise ValueError(instruction)

    def _last(self, count: int) -> list[Any]:
        return [self._stack.pop() for _ in range(count)][::-1]

    def _since_mark(self) -> list[Any]:
        items, self._stack = self._stack, self._marked.pop()
        return items

    def _append(self, items: list[Any]) -> None:
        if isinstance(target := self._stack[-1], list):
            target.extend(items)

    def _set_items(self, items: list[Any]) -> None:
        """Keeps only text keys, whose hashes a file cannot make slow."""
        if isinstance(target := self._stack[-1], dict):
            pairs = zip(items[::2], items[1::2], strict=True)
            target.update((key, value) for key, value in pairs if isinstance(key, str))
