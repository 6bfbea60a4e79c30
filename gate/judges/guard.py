"""The guard's judge as `score` runs it: replies are read by the runtime's own parser."""

import json
from contextlib import suppress
from copy import deepcopy
from typing import Any

from gate.guard.history import last_turn
from gate.guard.reply import Failure, read_reply
from gate.judges.answers import structured
from gate.judges.clients.interface import Client
from gate.judges.confidence import ask_confidence
from gate.judges.own_code import JudgeRaised, OwnCode
from gate.judges.question import Answer, Question


def ask_guard_endpoint(client: Client, question: Question) -> dict[str, Answer]:
    reply = ask_confidence(client, question.judge, last_turn(question.content))
    answer = Answer(failure=reply.failure) if reply.failure else _confidence(reply.text)
    return {question.dimension: answer._replace(served_model=reply.served_model, reply=reply.text)}


def ask_guard_code(code: OwnCode, question: Question) -> dict[str, Answer]:
    try:
        raw = code.guard(last_turn(deepcopy(question.content)), question.judge)
    except JudgeRaised as error:
        return {question.dimension: Answer(failure=str(error))}
    parsed: Any = raw
    if isinstance(raw, str):
        with suppress(ValueError, RecursionError):
            parsed = json.loads(raw)
    stated = structured(parsed)
    answer = _confidence(raw)._replace(model=stated.model, served_model=stated.served_model)
    return {question.dimension: answer._replace(reply=str(raw))}


def _confidence(raw: object) -> Answer:
    reply = read_reply(raw)
    if isinstance(reply, Failure):
        shape = "not just one JSON object with a `confidence` from 0 to 1 and a `rationale`"
        return Answer(None, reply.reason, shape=shape)
    return Answer(reply.confidence, rationale=reply.rationale)
