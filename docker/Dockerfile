# docs/cluster.md has the commands that build the two images.
ARG FLAVOR=cpu

FROM python:3.11.13-slim-bookworm AS base
ENV PATH=/venv/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /src
RUN python -m venv /venv

# torch comes first, as it is the largest layer and changes least often.
FROM base AS cpu
ARG TORCH_INDEX=""
RUN pip install ${TORCH_INDEX:+--index-url "$TORCH_INDEX"} torch==2.13.0

# Its usual wheel brings CUDA along; the node supplies the driver.
FROM base AS cuda
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
RUN pip install torch==2.13.0

# hadolint ignore=DL3006
FROM ${FLAVOR}
COPY pyproject.toml constraints.txt docker/requirements.py ./
RUN python requirements.py > requirements.txt \
    && pip install --constraint constraints.txt --requirement requirements.txt
COPY . .
# ZenML's entry points import the steps from /app.
# hadolint ignore=DL3013
RUN pip install --no-deps --no-build-isolation . \
    && cp -r /venv/lib/python3.11/site-packages/sentishift/project/. /app
WORKDIR /app
ENV HOME=/tmp USER=sentishift \
    ZENML_ANALYTICS_OPT_IN=false MLFLOW_DISABLE_TELEMETRY=true HF_HUB_DISABLE_TELEMETRY=1
USER 10001:10001
CMD ["sentishift", "--help"]
