# From the repository's root: docker build --file deploy/Dockerfile --tag selvage:1.0.0 .
ARG BASE=docker.io/library/debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
COPY scripts/install-packages scripts/
RUN scripts/install-packages build
COPY . .
RUN make package CMAKE_OPTIONS=-DSELVAGE_TESTS=OFF

FROM ${BASE}
RUN --mount=type=bind,from=build,source=/src/build,target=/mnt \
    apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends /mnt/selvage_*.deb \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o 65532 -g 65532 -m 0700 /var/lib/selvage
# A number, so that Kubernetes can tell that it is not root.
USER 65532:65532
WORKDIR /var/lib/selvage
ENTRYPOINT ["selvage"]
CMD ["--help"]
