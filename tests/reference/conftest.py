import pytest

from levt_jax import Translator


@pytest.fixture(scope="module")
def translator(reference_model):
    """With one bucket for all the golden sentences, since each bucket costs a compilation."""
    translator = Translator.load(reference_model)
    translator._engine.sizes = translator._engine.sizes._replace(widths=(64, 1024))
    return translator


@pytest.fixture(scope="session")
def golden(shared):
    return shared / "reference/golden"
