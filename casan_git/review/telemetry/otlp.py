"""Send spans over OTLP/HTTP with the official SDK, which also reads the `OTEL_` variables."""

import logging
from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256
from itertools import islice
from urllib.parse import urlsplit

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import Event, ReadableSpan
from opentelemetry.sdk.trace.export import SpanExportResult
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import SpanContext, Status, StatusCode, TraceFlags

from casan_git import __version__
from casan_git.model.errors import CasanError
from casan_git.review.telemetry.spans import Attributes, Trace

_BATCH, _NANOSECONDS = 256, 1_000_000
_SCOPE = InstrumentationScope("casan", __version__)
_FIX = "Check that it listens for OTLP/HTTP, and check --endpoint and the OTEL_EXPORTER_OTLP_ variables."


def traces_url(text: str) -> str:
    """A collector's address alone stands for its usual path. Raises ValueError."""
    url = urlsplit(text)
    if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
        raise ValueError("not an HTTP address")
    return (url if url.path.strip("/") else url._replace(path="/v1/traces")).geturl()


def send(traces: Sequence[Trace], endpoint: str | None, project: str, progress: Callable[[int], None]) -> int:
    """Returns how many spans the collector took."""
    # The SDK logs the address, which may hold a credential.
    logging.getLogger("opentelemetry").setLevel(logging.CRITICAL)
    own = Resource.create({"service.name": "casan", "service.version": __version__, "vcs.repository.name": project})
    resource, sent = own.merge(OTELResourceDetector().detect()), 0
    exporter, spans = OTLPSpanExporter(endpoint), (span for trace in traces for span in _spans(trace, resource))
    while batch := list(islice(spans, _BATCH)):
        if exporter.export(batch) is not SpanExportResult.SUCCESS:
            raise CasanError(f"The collector did not answer, or refused the spans; it had taken {sent:,}.", _FIX)
        sent += len(batch)
        progress(sent)
    return sent


def _spans(trace: Trace, resource: Resource) -> Iterator[ReadableSpan]:
    def context(place: int) -> SpanContext:
        span_id = int(sha256(f"{trace.id} {place}".encode()).hexdigest()[:16], 16)
        return SpanContext(int(trace.id, 16), span_id, False, TraceFlags(TraceFlags.SAMPLED))

    for place, span in enumerate((trace.root, *trace.children)):
        end = span.end * _NANOSECONDS
        yield ReadableSpan(
            _text(span.name),
            context(place),
            context(0) if place else None,
            resource,
            _present({**span.attributes, "error.type": span.error}),
            [Event(name, _present(attributes), end) for name, attributes in span.events],
            status=Status(StatusCode.ERROR, span.error) if span.error else Status(),
            start_time=span.start * _NANOSECONDS,
            end_time=end,
            instrumentation_scope=_SCOPE,
        )


def _present(attributes: Attributes) -> Attributes:
    return {
        name: value if isinstance(value, int) else _text(value) if isinstance(value, str) else list(map(_text, value))
        for name, value in attributes.items()
        if value or value == 0
    }


def _text(text: str) -> str:
    """A file's name need not be UTF-8, and protobuf's strings must."""
    return text.encode(errors="backslashreplace").decode()
