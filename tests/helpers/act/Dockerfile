# Stands in for ubuntu-latest: Python, git, and the wheels that pip needs, so no job goes online.
FROM python:3.12-slim
RUN apt-get update && apt-get install -y --no-install-recommends git && rm -rf /var/lib/apt/lists/*
COPY requirements.txt /
RUN pip download -q -d /wheels --no-deps -r /requirements.txt && pip download -q -d /wheels hatchling
ENV PIP_NO_INDEX=1 PIP_FIND_LINKS=/wheels PIP_NO_COMPILE=1
