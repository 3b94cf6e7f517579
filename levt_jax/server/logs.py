"""The server's log. It holds routes, statuses and places in the code, and nothing that a client sent."""

import logging
import traceback

log = logging.getLogger("levt_jax.server")


def log_bug(error: BaseException) -> None:
    """Logs the traceback without the exception's message, which may quote a text or a key."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("%s (its message is withheld)\n%s", type(error).__name__, frames.rstrip())


def log_to_standard_error() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    log.setLevel(logging.INFO)
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # It quotes bytes of a malformed upload.
