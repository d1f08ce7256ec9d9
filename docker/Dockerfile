# docs/cluster.md has the commands that build the two images.
ARG FLAVOR=cpu

FROM python:3.11.13-slim-bookworm AS base
ENV PATH=/venv/bin:$PATH PIP_DISABLE_PIP_VERSION_CHECK=1
RUN python -m venv /venv

# torch comes first, as it is the largest layer and changes least often.
FROM base AS cpu
ARG TORCH_INDEX
# hadolint ignore=DL3013
RUN : "${TORCH_INDEX?give the index of the CPU wheels of PyTorch}" \
    && pip install --no-cache-dir ${TORCH_INDEX:+--index-url "$TORCH_INDEX"} torch==2.13.0

# Its usual wheel brings CUDA along; the node supplies the driver.
FROM base AS cuda
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
RUN pip install --no-cache-dir torch==2.13.0

# hadolint ignore=DL3006
FROM ${FLAVOR}
WORKDIR /src
COPY pyproject.toml constraints.txt docker/requirements.py ./
RUN python requirements.py > requirements.txt \
    && pip install --no-cache-dir --constraint constraints.txt --requirement requirements.txt
# Kubeflow's pods need its packages, which want older versions of two of ours.
ARG KUBEFLOW=""
RUN if [ -n "$KUBEFLOW" ]; then \
    pip install --no-cache-dir kfp==2.15.2 kfp-kubernetes==2.15.2; fi
COPY . .
# ZenML's entry points import the steps from /app.
# hadolint ignore=DL3013
RUN pip install --no-cache-dir --no-deps --no-build-isolation . \
    && cp -r /venv/lib/python3.11/site-packages/sentishift/project/. /app
WORKDIR /app
ENV HOME=/tmp USER=sentishift \
    ZENML_ANALYTICS_OPT_IN=false MLFLOW_DISABLE_TELEMETRY=true HF_HUB_DISABLE_TELEMETRY=1
USER 10001:10001
CMD ["sentishift", "--help"]
