"""Writes small checkpoints as `torch.save` and fairseq would, with neither installed."""

import argparse
import io
import pickle
import struct
import zipfile
from dataclasses import dataclass

import numpy as np

WIDTH, FEED_FORWARD, HEADS, DEPTH = 8, 12, 2, 2
STORAGES = {"float32": "Float", "float16": "Half", "float64": "Double", "uint16": "BFloat16", "int64": "Long"}


@dataclass
class Call:
    """Pickles as a call of any name."""

    name: str
    arguments: tuple = ()


@dataclass
class View:
    """A tensor with its layout spelled out."""

    storage: np.ndarray
    offset: int
    shape: tuple
    strides: tuple


class Writer:
    def __init__(self, legacy):
        self.legacy, self.storages = legacy, {}

    def dumps(self, value):
        return b"\x80\x02" + self.write(value) + pickle.STOP

    def write(self, value):
        match value:
            case dict():
                return pickle.EMPTY_DICT + self.marked(sum(value.items(), ())) + pickle.SETITEMS
            case tuple():
                return self.marked(value) + pickle.TUPLE
            case argparse.Namespace():
                return self.write(Call("argparse.Namespace")) + self.write(vars(value)) + pickle.BUILD
            case Call(name, arguments):
                return self.name(name) + self.write(arguments) + pickle.REDUCE
            case np.ndarray():
                return self.write(
                    View(value, 0, value.shape, tuple(s // value.itemsize for s in value.strides))
                )
            case View():
                layout = b"".join(map(self.write, (value.offset, value.shape, value.strides, False, {})))
                arguments = pickle.MARK + self.reference(value.storage) + layout + pickle.TUPLE
                return self.name("torch._utils._rebuild_tensor_v2") + arguments + pickle.REDUCE
        return pickle.dumps(value, 2)[2:-1]

    def reference(self, storage):
        key = next((key for key, known in self.storages.items() if known is storage), str(len(self.storages)))
        self.storages[key] = storage
        kind = self.name(f"torch.{STORAGES[storage.dtype.name]}Storage")
        rest = b"".join(map(self.write, [key, "cuda:0", storage.size, *[None] * self.legacy]))
        return self.marked(["storage"]) + kind + rest + pickle.TUPLE + pickle.BINPERSID

    def marked(self, items):
        return pickle.MARK + b"".join(map(self.write, items))

    def name(self, name):
        return pickle.GLOBAL + "{}\n{}\n".format(*name.rsplit(".", 1)).encode()


def torch_bytes(content, legacy=False):
    writer = Writer(legacy)
    main = writer.dumps(content)
    if legacy:
        header = [0x1950A86A20F9469CFC6C, 1001, {"little_endian": True}]
        storages = [struct.pack("<Q", array.size) + array.tobytes() for array in writer.storages.values()]
        return b"".join([*map(writer.dumps, header), main, writer.dumps(list(writer.storages)), *storages])
    return zipped({"data.pkl": main, **{f"data/{key}": a.tobytes() for key, a in writer.storages.items()}})


def zipped(files, compression=zipfile.ZIP_STORED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(f"archive/{name}"), content, compression)
    return stream.getvalue()


def settings(**changes):
    defaults = {
        "arch": "levenshtein_transformer",
        "source_lang": "en",
        "target_lang": "de",
        "encoder_attention_heads": HEADS,
        "decoder_attention_heads": HEADS,
        "encoder_learned_pos": True,
        "decoder_learned_pos": True,
        "share_all_embeddings": True,
        "early_exit": "6,6,6",
    }
    return argparse.Namespace(**defaults | changes)


def state_dict(args, modern=False):
    """Random weights under the names of fairseq 0.8, or if `modern` of 0.12.2."""
    option, random, state = vars(args).get, np.random.default_rng(0), {}

    def add(name, *shape):
        state[name] = random.normal(0, 0.5, shape).astype(np.float32)
        return state[name]

    def affine(name, *shape):
        add(f"{name}weight", *shape)
        add(f"{name}bias", shape[0])

    def layer(name, attentions):
        for attention in attentions:
            for projection in ("q_proj.", "k_proj.", "v_proj.") if modern else ("in_proj_",):
                affine(f"{name}.{attention}.{projection}", WIDTH if modern else 3 * WIDTH, WIDTH)
            affine(f"{name}.{attention}.out_proj.", WIDTH, WIDTH)
            affine(f"{name}.{attention}_layer_norm.", WIDTH)
        affine(f"{name}.fc1.", FEED_FORWARD, WIDTH)
        affine(f"{name}.fc2.", WIDTH, FEED_FORWARD)
        affine(f"{name}.final_layer_norm.", WIDTH)

    target = add("decoder.embed_tokens.weight", 8, WIDTH)
    state["encoder.embed_tokens.weight"] = target
    if modern:
        state["decoder.output_projection.weight"] = target
    if not args.share_all_embeddings:
        add("encoder.embed_tokens.weight", 9, WIDTH)
        if not option("share_decoder_input_output_embed"):
            add("decoder.output_projection.weight" if modern else "decoder.embed_out", 8, WIDTH)
    for side, positions in (("encoder", 18), ("decoder", 34)):
        add(f"{side}.version", 1)
        if option(f"{side}_learned_pos"):
            add(f"{side}.embed_positions.weight", positions, WIDTH)
        else:
            add(f"{side}.embed_positions._float_tensor", 1)
        if option(f"{side}_normalize_before"):
            affine(f"{side}.layer_norm.", WIDTH)
        if option("layernorm_embedding"):
            affine(f"{side}.layernorm_embedding.", WIDTH)
    for index in range(DEPTH):
        layer(f"encoder.layers.{index}", ["self_attn"])
        for unused in ("in_proj_", "out_proj_", "fc1_", "fc2_") if modern else ():
            affine(f"encoder.layers.{index}.{unused}", WIDTH, WIDTH)
    deletion, insertion, _ = map(int, args.early_exit.split(","))
    depths = {
        "layers": DEPTH,
        "layers_del": deletion * option("no_share_discriminator", False),
        "layers_msk": insertion * option("no_share_maskpredictor", False),
    }
    for stack, depth in depths.items():
        for index in range(depth):
            layer(f"decoder.{stack}.{index}", ["self_attn", "encoder_attn"])
    if option("share_discriminator_maskpredictor"):
        state |= {name.replace("layers_del", "layers_msk"): array for name, array in state.items()}
    add("decoder.embed_mask_ins.weight", 256, 2 * WIDTH)
    add("decoder.embed_word_del.weight", 2, WIDTH)
    return state


def write_model(folder, args, state, modern=False):
    """The checkpoint's path, with dictionaries and codes beside it."""
    content = {"args": args, "model": state, "extra_state": {"meter": Call("fairseq.meters.AverageMeter")}}
    if modern:
        task = {name: value for name, value in vars(args).items() if name.endswith("_lang")}
        model = argparse.Namespace(**{name: value for name, value in vars(args).items() if name not in task})
        content |= {"args": None, "cfg": {"task": task, "model": model}}
    dictionary = "ab 9\na@@ 5\nb 3\nmadeupword0000 0\n"
    (folder / f"dict.{args.target_lang}.txt").write_text(dictionary)
    (folder / f"dict.{args.source_lang}.txt").write_text(
        "c 1\n" * (not args.share_all_embeddings) + dictionary
    )
    (folder / "bpe.codes").write_text("#version: 0.2\na b</w>\n")
    (folder / "checkpoint.pt").write_bytes(torch_bytes(content, legacy=not modern))
    return folder / "checkpoint.pt"
