"""What a provider's error means. Its body may repeat the key or the case, so it is never shown."""

import json
import re

from gate.errors import GateError
from gate.judges.clients.interface import Completion, EndpointOptions
from gate.project.formats.dotted import value_at
from gate.support import http
from gate.support.display import quote

_CODE = re.compile(r"[a-z_]{1,40}")
# Proxies replace error codes with "400", and some providers have none, so wording counts too.
# A refusal is about the case: production would meet it as well.
_REFUSAL = re.compile(
    r"content_filter|content_?policy_?violation|ResponsibleAIPolicyViolation|invalid_prompt"
    r"|content (management|filtering) policy|PROHIBITED_CONTENT"
    r"|context_length_exceeded|ContextWindowExceeded|exceed_context_size|prompt is too long"
    r"|maximum context length|context length is only|(exceeds|greater than) the context"
    r"|context the overflows|input tokens? (count .* )?exceeds?",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(
    r"API_KEY_INVALID|valid API key|API key (not valid|expired)"
    r"|insufficient_quota|credit balance is too low|enforced_spend_limit_reached"
)
_JSON_MODE = re.compile(r"response_format|json_object|json_schema|output_config")
_RETRY_DELAY = re.compile(r'"retryDelay": "([0-9]+(\.[0-9]+)?)s"')


def failed_request(response: http.Response, endpoint: EndpointOptions, model: str) -> Completion:
    """A refusal, which is the judge's failure. Anything else is raised."""
    body, status = response.body, response.status
    if isinstance(body, list) and body:  # Gemini wraps its errors so.
        body = body[0]
    error_text = json.dumps(value_at(body, "error") or body)
    code = endpoint.without_key(value_at(body, "error.code"))
    shown = f"HTTP {status}" + (f" ({code})" if _CODE.fullmatch(code) else "")
    if status in (401, 402, 403) or _BAD_KEY.search(error_text):
        state = "and its quota" if endpoint.key else "which is not set"
        fix = f"Check the key in {quote(endpoint.key_variable)}, {state}."
        raise GateError(f"The endpoint refused the key: {shown}.", fix)
    if status in (404, 405) or 300 <= status < 400:
        fix = (
            f"Check `--api`, that the base URL ends as in `/v1`, and that it serves {quote(model)}."
        )
        raise GateError(f"The endpoint has no such path or model: {shown}.", fix)
    if http.is_transient(status):
        delay = _RETRY_DELAY.search(error_text)
        raise http.Transient(shown, float(delay[1]) if delay else response.retry_after)
    if _REFUSAL.search(error_text):
        return Completion(failure="refused")
    if status == 200:  # Some gateways report an outage so.
        raise http.Transient("the endpoint reported an error")
    if endpoint.json_mode != "off" and _JSON_MODE.search(error_text):
        others = "schema` or `off" if endpoint.json_mode == "object" else "off"
        message = f"The endpoint does not take the JSON mode {quote(endpoint.json_mode)}: {shown}."
        raise GateError(message, f"Pass `--json-mode {others}`.")
    raise http.Unanswered(f"{shown}; check that it accepts `judge.params` and this `--json-mode`")


def unfinished(reason: object) -> http.Transient:
    word = reason if isinstance(reason, str) and _CODE.fullmatch(reason) else "unknown"
    return http.Transient(f"the model stopped early ({word})")


def is_failed(response: http.Response) -> bool:
    if response.status == 200 and response.body is None:  # Such as a proxy's login page.
        raise http.Unanswered("the answer is not JSON; check the base URL")
    return response.status != 200 or bool(value_at(response.body, "error"))
