VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
DIST_TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

LDFLAGS = -s -w -X joorsync/internal/cli.version=$(VERSION)
SHIPPED = LICENSE README.md CHANGELOG.md .env.example docs deploy/systemd deploy/monitoring
SHA256 = $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)

.PHONY: build dist clean

# Both programs, in bin/.
build:
	go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...

# An archive for each of DIST_TARGETS, and their checksums, in dist/.
dist:
	rm -rf dist
	set -e; for target in $(DIST_TARGETS); do \
		os=$${target%/*}; arch=$${target#*/}; name=joorsync_$(VERSION)_$${os}_$$arch; \
		mkdir -p dist/$$name; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -trimpath -ldflags '$(LDFLAGS)' -o dist/$$name/ ./cmd/...; \
		tar -cf dist/shipped.tar $(SHIPPED); \
		tar -xf dist/shipped.tar -C dist/$$name; \
		tar -czf dist/$$name.tar.gz -C dist $$name; \
		rm -r dist/$$name dist/shipped.tar; \
	done
	cd dist && $(SHA256) *.tar.gz > SHA256SUMS

clean:
	rm -rf bin dist
