FROM golang:1.26.8-alpine3.24 AS build
WORKDIR /src
COPY . .
ARG VERSION=dev
# No "go mod download": it would also fetch Temporal's server, which joorsync does not link.
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X joorsync/internal/cli.version=$VERSION" -o /joorsync ./cmd/joorsync

# Alpine brings the root certificates, and wget for a health check.
FROM alpine:3.24.1
COPY --from=build /joorsync /usr/local/bin/joorsync
USER 65534:65534
EXPOSE 8080 9090
ENTRYPOINT ["joorsync"]
CMD ["serve"]
