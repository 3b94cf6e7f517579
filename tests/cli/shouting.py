"""A stand-in for the model, apart from the tests so that a process imports it quickly."""

import types

from levt_jax.requests import TermResult, Translation


def shouted(request):
    if request.text == "line 3":
        return Translation(source=request.text, error="too long")
    term = TermResult(source="line", target="LINE", applied=True, span=(0, 4), confidence=0.25)
    warnings = ("loud",) * request.text.endswith("1")
    return Translation(source=request.text, text=request.text.upper(), terms=(term,), warnings=warnings)


def shouting_module(finished, after, event):
    """Stands in for `levt_jax.translator`. `event` happens once `after` texts have been `finished`."""

    def submit(requests, options):
        def result():
            if len(finished) >= after:
                event()
            finished.extend(request.text for request in requests)
            return list(map(shouted, requests))

        return types.SimpleNamespace(result=result, future=types.SimpleNamespace(cancel=bool))

    loader = types.SimpleNamespace(load=lambda *_, **__: types.SimpleNamespace(submit=submit, backlog=8))
    return types.SimpleNamespace(Translator=loader, Pending=object)
