"""An endpoint's error, as a failure or an exception."""

import json
import re

from gate.errors import GateError
from gate.judges.clients.interface import Completion, EndpointOptions
from gate.judges.provider_errors import Meaning, meaning_of, retry_delay
from gate.project.formats.dotted import value_at
from gate.support import http
from gate.support.display import quote

_CODE = re.compile(r"[a-z_]{1,40}")
_JSON_MODE = re.compile(r"response_format|json_object|json_schema|output_config")


def failed_request(response: http.Response, endpoint: EndpointOptions, model: str) -> Completion:
    """A refusal, which is the judge's failure. Anything else is raised."""
    body, status = response.body, response.status
    if isinstance(body, list) and body:  # Gemini wraps its errors so.
        body = body[0]
    error_text = json.dumps(value_at(body, "error") or body)
    code = endpoint.without_key(value_at(body, "error.code"))
    shown = f"HTTP {status}" + (f" ({code})" if _CODE.fullmatch(code) else "")
    meaning = meaning_of(status, error_text)
    if meaning is Meaning.BAD_KEY:
        state = "and its quota" if endpoint.key else "which is not set"
        fix = f"Check the key in {quote(endpoint.key_variable)}, {state}."
        raise GateError(f"The endpoint refused the key: {shown}.", fix)
    if meaning is Meaning.NOT_FOUND:
        fix = (
            f"Check `--api`, that the base URL ends as in `/v1`, and that it serves {quote(model)}."
        )
        raise GateError(f"The endpoint has no such path or model: {shown}.", fix)
    if meaning is Meaning.OUTAGE:
        raise http.Transient(shown, retry_delay(error_text) or response.retry_after)
    if meaning is Meaning.REFUSAL:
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
