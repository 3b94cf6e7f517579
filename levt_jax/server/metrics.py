"""What the server counts since its start, for Prometheus and for DeepL's usage route."""

from collections.abc import Iterable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from levt_jax.requests import Translation

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)


class ServerMetrics:
    """No label's value comes from a client."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("levt_requests", "Requests answered", ["route", "status"], registry=registry)
        self.seconds = Histogram(
            "levt_request_seconds", "Time to answer", ["route"], buckets=_SECONDS, registry=registry
        )
        self.in_flight = Gauge("levt_requests_in_flight", "Requests being answered", registry=registry)
        self.documents = Gauge("levt_documents_waiting", "Documents not yet translated", registry=registry)
        self._lines = Counter("levt_lines", "Lines: ok, flagged or failed", ["outcome"], registry=registry)
        self._characters = Counter("levt_characters", "Source characters translated", registry=registry)

    def count(self, translations: Iterable[Translation]) -> None:
        for translation in translations:
            outcome = "failed" if translation.error else "flagged" if translation.flags else "ok"
            self._lines.labels(outcome).inc()
            self._characters.inc(len(translation.source))

    @property
    def characters(self) -> int:
        return int(self.registry.get_sample_value("levt_characters_total") or 0)
