"""A split of a dataset that tensorflow-datasets has prepared. Reading needs no TensorFlow and no network."""

import os
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from levt_jax.errors import LevtError, suggestion

_INFO = "dataset_info.json"
_RECORDS_A_READ = 4096


class TfdsSplit:
    """`split` is in TFDS's own syntax, such as `train` or `train[:10%]`."""

    def __init__(self, folder: Path, split: str, source: str, target: str) -> None:
        self._name = f"the split '{split}' of {folder}"
        self.folder, builder = folder, _builder(folder)
        self._keys = [_feature_key(builder, language, folder) for language in (source, target)]
        try:
            # Parsed here, since TFDS's own decoding goes through NumPy for every string.
            self._records = builder.as_data_source(
                split, deserialize_method=offline_tfds().decode.DeserializeMethod.RAW_BYTES
            )
        except NotImplementedError:
            raise LevtError(
                f"{folder} has a format that only TensorFlow reads. "
                "Prepare the dataset with file_format='array_record'."
            ) from None
        except (AssertionError, KeyError, ValueError):
            choices = suggestion(split, map(str, builder.info.splits))
            raise LevtError(f"{folder} has no split '{split}', or it is empty. {choices}") from None

    def __str__(self) -> str:
        return self._name

    def __iter__(self) -> Iterator[tuple[str, str]]:
        for number, record in enumerate(self._read(), 1):
            features = record.features.feature
            try:
                source, target = (b" ".join(features[key].bytes_list.value).decode() for key in self._keys)
            except UnicodeError:
                raise LevtError(f"Record {number} in {self} is not UTF-8 text.") from None
            yield source.strip(), target.strip()

    def _read(self) -> Iterator[Any]:
        from google.protobuf.message import DecodeError
        from tensorflow_datasets.proto import tf_example_pb2

        indices = range(len(self._records))
        for start in indices[::_RECORDS_A_READ]:
            try:
                records = self._records.__getitems__(list(indices[start : start + _RECORDS_A_READ]))
                yield from map(tf_example_pb2.Example.FromString, records)
            except (OSError, RuntimeError, ValueError, IndexError, DecodeError) as error:
                raise LevtError(f"Cannot read {self}. Prepare the dataset again. {error}") from None


def offline_tfds() -> ModuleType:
    """The library, kept from asking Google Cloud about the machine or the dataset."""
    os.environ.setdefault("NO_GCE_CHECK", "true")
    import tensorflow_datasets as tfds

    tfds.core.utils.gcs_utils._is_gcs_disabled = True
    tfds.core.visibility.set_availables([tfds.core.visibility.DatasetType.TFDS_PUBLIC])
    return tfds


def _builder(folder: Path) -> Any:
    if not (folder / _INFO).is_file():
        raise LevtError(
            f"{folder / _INFO} does not exist. Give 'data.tfds' the local folder of one version of a "
            "prepared dataset, such as ~/tensorflow_datasets/wmt14_translate/de-en/1.0.0."
        )
    tfds = offline_tfds()
    try:
        return tfds.builder_from_directory(folder.resolve())
    except Exception as error:  # Its JSON, protobuf and feature parsers share no narrower class.
        raise LevtError(f"Cannot read the dataset in {folder}. Prepare it again. {error}") from None


def _feature_key(builder: Any, language: str, folder: Path) -> str:
    """A language is a text feature at the top or one level down, such as `de` or `translation/de`."""
    features, keys = offline_tfds().features, {}
    top = builder.info.features
    for name, feature in top.items() if isinstance(top, features.FeaturesDict) else ():
        if isinstance(feature, features.Text):
            keys[name] = name
        elif isinstance(feature, features.Translation):
            keys |= {inner: f"{name}/{inner}" for inner in feature}
    if not keys:
        raise LevtError(f"The dataset in {folder} has no Text or Translation feature.")
    if language not in keys:
        raise LevtError(f"The dataset in {folder} has no language '{language}'. {suggestion(language, keys)}")
    return keys[language]
