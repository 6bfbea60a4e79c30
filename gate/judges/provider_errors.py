"""What a provider's error means, whether it came as a reply or inside an SDK's exception.

Its text may repeat the key or the case, so it is searched and never shown.
"""

import re
from enum import Enum, auto

from gate.support import http

# Proxies replace error codes with "400", and some providers have none, so wording counts too.
_REFUSAL = re.compile(
    r"content_filter|content_?policy_?violation|ResponsibleAIPolicyViolation|invalid_prompt"
    r"|content (management|filtering) policy|PROHIBITED_CONTENT"
    r"|context_length_exceeded|ContextWindowExceeded|exceed_context_size|(prompt|input) is too long"
    r"|maximum context length|context length is only|(exceeds|greater than) the context"
    r"|context the overflows|input tokens? (count .* )?exceeds?",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(
    r"API_KEY_INVALID|valid API key|API key (not valid|expired)|API usage limits"
    r"|insufficient_quota|credit balance is too low|enforced_spend_limit_reached"
)
_RETRY_DELAY = re.compile(r"""retryDelay["']: ["']([0-9]+(\.[0-9]+)?)s""")


class Meaning(Enum):
    BAD_KEY = auto()
    NOT_FOUND = auto()
    OUTAGE = auto()
    REJECTED = auto()  # the request was wrong in some other way
    REFUSAL = auto()  # or an overflow. Only this is about the case, and so the judge's failure


def meaning_of(status: int, text: str) -> Meaning:
    if status in (401, 402, 403) or _BAD_KEY.search(text):
        return Meaning.BAD_KEY
    if status in (404, 405) or 300 <= status < 400:
        return Meaning.NOT_FOUND
    if http.is_transient(status):
        return Meaning.OUTAGE
    return Meaning.REFUSAL if _REFUSAL.search(text) else Meaning.REJECTED


def retry_delay(text: str) -> float | None:
    """Gemini says how long to wait in the body."""
    found = _RETRY_DELAY.search(text)
    return float(found[1]) if found else None
