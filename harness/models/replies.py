"""What litellm's responses and exceptions mean."""

import re
import time
from collections.abc import Callable, Iterator
from email.utils import parsedate_to_datetime
from typing import Any

from harness.models.base import CallError, Fatal, Rejected, Reply, TooLong, Transient
from strategies.model import Sample
from strategies.reading.json_spans import valid_text

Scrub = Callable[[str], str]
_QUOTA = re.compile(r"insufficient_quota|credit balance|billing_hard_limit|PerDay", re.IGNORECASE)
_QUOTA_WITHOUT_END = re.compile(r"exceeded your current quota(?!.*retry)", re.IGNORECASE | re.DOTALL)
_TOO_LONG = re.compile(
    r"context[ _](length|window|size)|prompt is too long|maximum model length|input token count",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"API[ _]key[ _](not valid|invalid)", re.IGNORECASE)
_CAUSES = {
    401: "the key was refused",
    402: "the quota is spent",
    403: "access was denied",
    404: "unknown model or address",
}
_NO_MODEL = re.compile(r"model_not_found|(invalid|unknown) model|model \S+ (does not exist|not found)", re.I)
_PLACEHOLDER_LOGPROB, _UNLIKELY_LOGPROB = -9999.0, -20.0  # OpenAI's "outside the top 20", and our stand-in


class Refusal(CallError):
    """The provider's content filter stopped the prompt."""


def classify(error: Exception, scrub: Scrub) -> CallError:
    whole = scrub(str(error))
    message = re.sub(r"^(litellm\.\w+: |\w+Error: |\w+Exception - )+", "", " ".join(whole.split()))[:400]
    status, kinds = getattr(error, "status_code", None), {type(link).__name__ for link in _chain(error)}
    if _QUOTA.search(whole) or _QUOTA_WITHOUT_END.search(whole):
        return Fatal(f"{_CAUSES[402]}: {message}")
    if status in _CAUSES or _BAD_KEY.search(whole):
        return Fatal(f"{_CAUSES.get(status or 401, _CAUSES[401])}: {message}")
    if status in (400, 413, 422):
        if _NO_MODEL.search(whole):
            return Fatal(f"{_CAUSES[404]}: {message}")
        if "ContentPolicyViolationError" in kinds:
            return Refusal(message)
        if status == 413 or "ContextWindowExceededError" in kinds or _TOO_LONG.search(whole):
            return TooLong(message)
        return Rejected(message)
    # With no error status to show that it was turned down, the request may have run and been billed.
    turned_down = any(kind.endswith(("StatusError", "ConnectError", "ConnectorError")) for kind in kinds)
    return Transient(
        message or "timed out", _retry_after(error), maybe_billed=not turned_down or status == 504
    )


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(16):
        if error is not None:
            yield error
            error = error.__cause__ or error.__context__


def _retry_after(error: Exception) -> float | None:
    value = (getattr(error, "litellm_response_headers", None) or {}).get("retry-after", "")
    try:
        return float(value) if value[:1].isdigit() else parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return None


def read_reply(response: Any, sent: dict[str, Any], scrub: Scrub) -> Reply:
    usage = getattr(response, "usage", None)
    prompt_tokens, tokens = (
        getattr(usage, name, 0) or None for name in ("prompt_tokens", "completion_tokens")
    )
    texts = [scrub(valid_text(choice.message.content or "")) for choice in response.choices]
    steps = [_token_logprobs(choice) for choice in response.choices]
    has_steps = bool(steps) and all(steps)
    if has_steps:
        tokens = max(tokens or 0, sum(map(len, steps)))  # llama.cpp's usage covers one choice only
    counts = _shares(tokens, list(map(len, steps)) if has_steps else [len(text) + 1 for text in texts])
    model = scrub(response.model) if response.model else None
    samples = [
        Sample(text, model, _answer_logprob(step), count, _finish_reason(choice), sent=sent)
        for choice, text, step, count in zip(response.choices, texts, steps, counts, strict=True)
    ]
    return Reply(samples, prompt_tokens, tokens)


def _shares(total: int | None, weights: list[int]) -> list[int | None]:
    """A call's tokens, split over its choices by length."""
    if total is None or not weights:
        return [None] * len(weights)
    shares = [total * weight // sum(weights) for weight in weights]
    return [shares[0] + total - sum(shares), *shares[1:]]


def _token_logprobs(choice: Any) -> list[tuple[str, float]]:
    logprobs = getattr(choice, "logprobs", None)
    if isinstance(logprobs, dict):
        return [(step["token"], step["logprob"]) for step in logprobs.get("content") or ()]
    return [(step.token, step.logprob) for step in getattr(logprobs, "content", None) or ()]


def _answer_logprob(steps: list[tuple[str, float]]) -> float | None:
    """Servers include the thinking tokens, which are no part of the answer."""
    if not steps:
        return None
    thought, end, _ = "".join(token for token, _ in steps).rpartition("</think>")
    skip, total = len(thought + end), 0.0
    for token, logprob in steps:
        if skip <= 0 and logprob is not None:
            total += logprob if logprob > _PLACEHOLDER_LOGPROB else _UNLIKELY_LOGPROB
        skip -= len(token)
    return total


def _finish_reason(choice: Any) -> str:
    if getattr(choice.message, "refusal", None):
        return "refusal"
    native = (getattr(choice, "provider_specific_fields", None) or {}).get("native_finish_reason")
    return "abort" if native in ("abort", "error") else str(choice.finish_reason)
