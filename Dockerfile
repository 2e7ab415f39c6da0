# Two images: the sidecar (the default), and with `--target opensearch` a node that has the plugin.
ARG OPENSEARCH_VERSION=3.5.0

FROM python:3.14-slim AS builder
# For a GPU, use https://pypi.org/simple, whose torch comes with CUDA.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN python -m venv /opt/didyoumean \
    && /opt/didyoumean/bin/pip install --no-cache-dir --index-url "$TORCH_INDEX" torch==2.16.0
COPY . /src
RUN /opt/didyoumean/bin/pip install --no-cache-dir "/src[aws,models]"

FROM opensearchproject/opensearch:${OPENSEARCH_VERSION} AS stock

FROM builder AS plugin
COPY --from=stock /usr/share/opensearch /opensearch
RUN /opt/didyoumean/bin/didyoumean plugin build --opensearch-home /opensearch --out /didyoumean-plugin.zip

FROM stock AS opensearch
COPY --from=plugin /didyoumean-plugin.zip /tmp/
RUN bin/opensearch-plugin install --batch file:///tmp/didyoumean-plugin.zip

FROM python:3.14-slim AS sidecar
# The same user id as OpenSearch's image has, so that a node can read the token in a shared /data.
RUN useradd --uid 1000 --create-home didyoumean && install -d -o didyoumean /data
COPY --from=builder /opt/didyoumean /opt/didyoumean
USER 1000
ENV PATH=/opt/didyoumean/bin:$PATH \
    XDG_CACHE_HOME=/data/cache \
    DIDYOUMEAN_DATA=/data \
    DIDYOUMEAN_GRPC=0.0.0.0:50051 \
    DIDYOUMEAN_PROXY=0.0.0.0:9201 \
    DIDYOUMEAN_ADMIN=0.0.0.0:9202
VOLUME /data
EXPOSE 50051 9201 9202
HEALTHCHECK --interval=5s --start-period=5m \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:9202/readyz')"]
ENTRYPOINT ["didyoumean"]
CMD ["serve"]
