"""Seeds for sampling. Each segment has its own, so neither its batch nor its process changes its draws."""

import dataclasses
import hashlib
from collections.abc import Sequence

from levt_jax.requests import Request
from levt_jax.translation.options import Options
from levt_jax.translation.planning import Plan
from levt_jax.translation.segments import Segment


def with_seeds(plans: list[Plan], requests: Sequence[Request], options: Options) -> list[Plan]:
    """A seed follows from that of the options, the line's number, and the segment's place and text."""
    if not options.sample:
        return plans
    return [
        dataclasses.replace(plan, segments=[_seeded(one, request.number, options) for one in plan.segments])
        for plan, request in zip(plans, requests, strict=True)
    ]


def _seeded(segment: Segment, number: int, options: Options) -> Segment:
    name = ascii((options.seed or 0, number, segment.span, segment.text)).encode()
    digest = hashlib.blake2b(name, digest_size=4).digest()
    return dataclasses.replace(segment, seed=int.from_bytes(digest, signed=True))
