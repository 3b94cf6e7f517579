import pytest

from levt_jax import Translator


@pytest.fixture(scope="module")
def translator(reference_model):
    """With one bucket for all the golden sentences, since each bucket costs a compilation."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("levt_jax.translation.batches.BUCKETS", (64, 1024))
        yield Translator.load(reference_model)


@pytest.fixture(scope="session")
def golden(shared):
    return shared / "reference/golden"
