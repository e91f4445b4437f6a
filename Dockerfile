# Targets: `cpu` (the default) and `gpu`.
FROM python:3.11.13-slim-bookworm AS base
ENV PATH=/opt/meshsteer/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1

FROM base AS build
WORKDIR /source
COPY pyproject.toml README.md ./
COPY deploy/constraints.txt deploy/
COPY models models
COPY service service
RUN python -m venv /opt/meshsteer \
    && /opt/meshsteer/bin/pip install --constraint deploy/constraints.txt .

# The two runtimes own the same files, so one must go before the other comes.
FROM build AS build-gpu
RUN /opt/meshsteer/bin/pip uninstall --yes onnxruntime \
    && /opt/meshsteer/bin/pip install --constraint deploy/constraints.txt "onnxruntime-gpu[cuda,cudnn]==1.32.0"

FROM base AS runtime
# A new volume takes its owner from the folder that it covers.
RUN useradd --uid 10001 --no-create-home --home-dir /data meshsteer \
    && install --directory --owner meshsteer --group meshsteer /data /run/token /run/database
COPY deploy/make_secrets.py /opt/
ENV MESHSTEER_HOST=0.0.0.0 MESHSTEER_DATA_DIR=/data MESHSTEER_LOG_FORMAT=json NUMBA_CACHE_DIR=/data/compiled
USER 10001
VOLUME /data
EXPOSE 8080 50051
HEALTHCHECK --interval=5s --timeout=3s --start-period=120s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8080/readyz')"]
ENTRYPOINT ["meshsteer"]
CMD ["serve"]

FROM runtime AS gpu
COPY --from=build-gpu /opt/meshsteer /opt/meshsteer
ARG NVIDIA=/opt/meshsteer/lib/python3.11/site-packages/nvidia
ENV MESHSTEER_DEVICE=cuda LD_LIBRARY_PATH=$NVIDIA/cu13/lib:$NVIDIA/cudnn/lib

FROM runtime AS cpu
COPY --from=build /opt/meshsteer /opt/meshsteer
