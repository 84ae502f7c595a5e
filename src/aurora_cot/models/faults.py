"""What a provider's exception means."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from langchain_core import exceptions

from aurora_cot.core.errors import AuroraError, CallFailed, ModelError, PromptTooLong
from aurora_cot.models import quirks
from aurora_cot.models.quirks import Kind
from aurora_cot.runtime.retry_after import retry_after

LONGEST_RETRY_AFTER = 120

_TOO_LONG = (
    PromptTooLong,
    "The prompt is too long for {model} ({detail}); shorten it or give the model more context.",
)
_OUTCOMES: dict[Kind, tuple[type[AuroraError], str]] = {
    Kind.KEY: (ModelError, "{model} needs a valid API key; check the one you set, or set one."),
    Kind.FORBIDDEN: (ModelError, "{model} refused access ({detail}); check your key's rights."),
    Kind.NO_QUOTA: (
        ModelError,
        "{model} has no quota left ({detail}); add credit or wait for more, and go on.",
    ),
    Kind.NOT_FOUND: (
        ModelError,
        "{model} was not found ({detail}); check --model, and --base-url, which often ends in /v1.",
    ),
    Kind.UNREACHABLE: (
        ModelError,
        "Cannot connect to {model} ({detail}); check that the server is running, and --base-url.",
    ),
    Kind.WRONG_ADDRESS: (
        ModelError,
        "{model} did not answer like a model server; check --base-url, which often ends in /v1.",
    ),
    Kind.LOADING: (ModelError, "{model} is still being loaded ({detail}); go on once it is ready."),
    Kind.BUSY: (CallFailed, "{model} stayed overloaded ({detail}); try again later."),
    Kind.OUT_OF_ROOM: (CallFailed, "{model} was still thinking at its limit; raise --max-tokens."),
    Kind.TOO_LONG: _TOO_LONG,
    Kind.CROWDED: _TOO_LONG,
    Kind.FILTERED: (CallFailed, "The content filter of {model} refused the prompt ({detail})."),
    Kind.REJECTED: (CallFailed, "{model} rejected the request ({detail})."),
    Kind.RATE_LIMIT: (CallFailed, "{model} is over its rate limit ({detail}); try again later."),
    Kind.TIMEOUT: (CallFailed, "{model} did not reply in time ({detail}); raise --timeout."),
    Kind.PASSING: (CallFailed, "A call to {model} failed ({detail})."),
}

_CLASSES: dict[type[Exception], Kind] = {
    exceptions.ModelAuthenticationError: Kind.KEY,
    exceptions.ModelPermissionDeniedError: Kind.FORBIDDEN,
    exceptions.ModelNotFoundError: Kind.NOT_FOUND,
    exceptions.ModelRateLimitError: Kind.RATE_LIMIT,
    exceptions.ContextOverflowError: Kind.TOO_LONG,
    exceptions.ModelRefusalError: Kind.FILTERED,
    exceptions.ModelInvalidRequestError: Kind.REJECTED,
}
# By name, because the providers' SDKs are built on different HTTP libraries.
_CANNOT_CONNECT = {"ConnectError", "ConnectTimeout", "ConnectionRefusedError", "ProxyError"}
_CANNOT_CONNECT |= {"ClientConnectorError", "ClientConnectorDNSError"}
_TIMED_OUT = {"ReadTimeout", "TimeoutError"}


class Fault(Exception):
    """One failed request, in terms that are the same for every provider."""

    def __init__(self, error: Exception, secrets: Collection[str] = ()) -> None:
        self.error = error
        body = _body(error)
        self.status = _status(error, body)
        self.detail = _fit_to_show(str(body.get("message") or _root_message(error)), secrets)
        self.retry_after = _retry_after(error, body)
        self.kind = _kind(error, self.status, f"{error} {body}")
        soon = 0 < self.retry_after <= LONGEST_RETRY_AFTER  # some days are a sliding window
        spent = re.search(quirks.LONG_PERIOD, self.detail, re.I) and not soon
        if self.kind is Kind.RATE_LIMIT and spent:
            self.kind = Kind.NO_QUOTA
        self._param = body.get("param")
        super().__init__(self.detail)

    def explain(self, model: str) -> AuroraError:
        outcome, sentence = _OUTCOMES[self.kind]
        detail = f"{self.status}: {self.detail}" if self.status else self.detail
        error = outcome(sentence.format(model=model, detail=detail))
        vars(error)["kind"] = self.kind  # for a front end, which has its own words for visitors
        return error

    def blames(self, parameters: Collection[str]) -> str | None:
        """The one of these request parameters that the server objects to, if it says."""
        # Some servers, and the providers' own checks, object with no status or with a 500.
        objects = self.kind is Kind.PASSING and re.search(quirks.UNSUPPORTED, self.detail, re.I)
        if not (objects or self.kind is Kind.REJECTED):
            return None
        said = f"{self._param or ''} {self.detail}"
        found = [
            (match.start(), name)
            for name in parameters
            if (match := re.search(quirks.PARAMETERS.get(name, rf"\b{name}\b"), said, re.I))
        ]
        return min(found)[1] if found else None

    def bound_below(self, value: int, least: int = 1) -> int | None:
        """What to try next, if the complaint is that a parameter's value is too large."""
        if not re.search(quirks.TOO_LARGE, self.detail, re.I):
            return None
        numbers = map(int, re.findall(r"(?<![\w.-])\d+(?![\w-])", self.detail))
        halved = max(least, (value + 1) // 2)
        return max((number for number in numbers if least <= number < value), default=halved)

    @property
    def is_about_a_value(self) -> bool:
        """Whether the server knows the parameter, and could take another value of it."""
        return bool(re.search(quirks.ONLY_THIS_VALUE, self.detail, re.I))

    @property
    def token_counts(self) -> dict[str, int]:
        """Those that the server gave, under the names that `quirks.TOKEN_COUNTS` explains."""
        matches = (re.search(pattern, self.detail, re.I) for pattern in quirks.TOKEN_COUNTS)
        return {name: int(n) for match in matches if match for name, n in match.groupdict().items()}


def _kind(error: Exception, status: int | None, text: str) -> Kind:
    if status == 401:
        return Kind.KEY
    for kind, pattern, statuses in quirks.WORDINGS:
        if re.search(pattern, text, re.I) and (not statuses or status in statuses):
            return kind
    if status:
        return quirks.STATUSES.get(status, Kind.REJECTED if status < 500 else Kind.PASSING)
    causes = {type(cause).__name__ for cause in _causes(error)}
    if causes & _CANNOT_CONNECT:
        return Kind.UNREACHABLE
    if causes & _TIMED_OUT:
        return Kind.TIMEOUT
    if re.search(r"<!doctype html|<html", text, re.I):
        return Kind.WRONG_ADDRESS
    return next((kind for cls, kind in _CLASSES.items() if isinstance(error, cls)), Kind.PASSING)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _root_message(error: Exception) -> str:
    """An SDK's "Connection error." says less than its cause does."""
    if isinstance(error, exceptions.ModelConnectionError):
        return [text for cause in _causes(error) if (text := str(cause))][-1]
    return str(error) or type(error).__name__


def _body(error: Exception) -> dict[str, object]:
    # LangChain raises an error that came with status 200 as ValueError(the error object).
    sent = (
        getattr(e, name, None) for e in (error, error.__cause__) for name in ("body", "details")
    )
    body = next((each for each in sent if each and not callable(each)), None)
    body = body or next(iter(error.args), None)
    if isinstance(body, list) and body:  # Gemini wraps it in a list
        body = body[0]
    if isinstance(body, dict):
        body = body.get("error", body)
    if isinstance(body, dict):
        return body
    return {"message": body} if hasattr(error, "status_code") else {}


def _status(error: Exception, body: dict[str, object]) -> int | None:
    codes = [getattr(e, name, None) for e in _causes(error) for name in ("status_code", "code")]
    codes.append(body.get("code"))
    return next((code for code in codes if isinstance(code, int) and 400 <= code < 600), None)


def _retry_after(error: Exception, body: dict[str, Any]) -> float:
    with suppress(AttributeError, LookupError, TypeError, ValueError):  # Gemini's is in the body
        [delay] = [each["retryDelay"] for each in body["details"] if "retryDelay" in each]
        return float(delay.removesuffix("s"))
    headers = (getattr(getattr(e, "response", None), "headers", None) for e in _causes(error))
    return retry_after(next(filter(None, headers), {})) or 0.0


def _fit_to_show(text: str, secrets: Collection[str]) -> str:
    """One short line with no key, markup or terminal escape."""
    for secret in secrets:
        text = text.replace(secret, "***")
    text = re.sub(r"\bsk-[\w*-]+|(?<=Bearer )\S+", "***", text[:2000])
    text = re.sub(r"</?[a-zA-Z!][^<>]*>", " ", text)
    text = "".join(char if char.isprintable() else " " for char in text)
    return " ".join(text.split())[:300].rstrip(".")
