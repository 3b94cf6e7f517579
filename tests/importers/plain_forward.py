"""fairseq's Levenshtein Transformer on one sentence, in NumPy, straight from a state dict."""

import math

import numpy as np

STACKS = ("layers_del", "layers_msk", "layers")
ACTIVATIONS = {
    "relu": lambda x: np.maximum(x, 0),
    "gelu": lambda x: x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))) / 2,
    "gelu_accurate": lambda x: x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2,
}


class PlainModel:
    def __init__(self, args, state):
        self.option = vars(args).get
        self.state = {name: array.astype(float) for name, array in state.items()}

    def logits(self, source, target):
        """Of the deletion, placeholder and word heads."""
        memory = self.stack("encoder", "layers", source, None, math.inf)
        stacks = [name if f"decoder.{name}.0.fc1.bias" in self.state else "layers" for name in STACKS]
        exits = map(int, self.option("early_exit").split(","))
        deletion, insertion, word = (
            self.stack("decoder", name, target, memory, depth)
            for name, depth in zip(stacks, exits, strict=True)
        )
        names = ("decoder.output_projection.weight", "decoder.embed_out", "decoder.embed_tokens.weight")
        return (
            deletion @ self.state["decoder.embed_word_del.weight"].T,
            np.hstack([insertion[:-1], insertion[1:]]) @ self.state["decoder.embed_mask_ins.weight"].T,
            word @ next(self.state[name] for name in names if name in self.state).T,
        )

    def stack(self, side, layers, tokens, memory, depth):
        x, index = self.embed(side, tokens), 0
        first = self.option(f"{side}_normalize_before")
        while index < depth and f"{side}.{layers}.{index}.fc1.bias" in self.state:
            name, index = f"{side}.{layers}.{index}", index + 1
            for block in ("self_attn", "final") if memory is None else ("self_attn", "encoder_attn", "final"):
                h = self.norm(f"{name}.{block}_layer_norm", x) if first else x
                if block == "final":
                    activation = ACTIVATIONS[self.option("activation_fn", "relu")]
                    x = x + self.linear(f"{name}.fc2.", activation(self.linear(f"{name}.fc1.", h)))
                else:
                    x = x + self.attend(f"{name}.{block}", h, h if block == "self_attn" else memory)
                x = x if first else self.norm(f"{name}.{block}_layer_norm", x)
        return self.norm(f"{side}.layer_norm", x) if first else x

    def embed(self, side, tokens):
        x = self.state[f"{side}.embed_tokens.weight"][tokens]
        x = x if self.option("no_scale_embedding") else x * math.sqrt(x.shape[1])
        positions, half = np.arange(len(tokens)) + 2, x.shape[1] // 2
        if self.option(f"{side}_learned_pos"):
            x = x + self.state[f"{side}.embed_positions.weight"][positions]
        else:
            angles = np.outer(positions, np.exp(-np.arange(half) * math.log(10000) / (half - 1)))
            x = x + np.hstack([np.sin(angles), np.cos(angles)])
        normed = side == "encoder" and self.option("layernorm_embedding")
        return self.norm("encoder.layernorm_embedding", x) if normed else x

    def attend(self, name, x, context):
        def project(role, x):
            if f"{name}.in_proj_bias" in self.state:
                y = np.hsplit(self.linear(f"{name}.in_proj_", x), 3)["qkv".index(role)]
            else:
                y = self.linear(f"{name}.{role}_proj.", x)
            return np.hsplit(y, self.option("encoder_attention_heads"))

        heads = []
        for q, k, v in zip(project("q", x), project("k", context), project("v", context), strict=True):
            weights = np.exp(q @ k.T / math.sqrt(q.shape[1]))
            heads.append(weights / weights.sum(axis=1, keepdims=True) @ v)
        return self.linear(f"{name}.out_proj.", np.hstack(heads))

    def linear(self, name, x):
        return x @ self.state[f"{name}weight"].T + self.state[f"{name}bias"]

    def norm(self, name, x):
        x = (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-5)
        return x * self.state[f"{name}.weight"] + self.state[f"{name}.bias"]
