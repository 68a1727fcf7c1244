version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilnesserr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    misspell:
      ignore-rules: [cancelled, spelt]
    nolintlint:
      require-explanation: true
      require-specific: true
    # The import graph of docs/architecture.md.
    depguard:
      rules:
        rules:
          files: ["**/internal/{catalog,reconcile}/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/go-json-experiment/json, github.com/zeebo/xxh3, joorsync/internal/catalog]
          deny:
            - {pkg: os, desc: the rules do no I/O}
            - {pkg: net, desc: the rules do no I/O}
        independent:
          files: ["**/internal/config/*.go", "**/internal/joorsim/*.go", "!$test"]
          deny:
            - {pkg: joorsync/, desc: "config is a leaf, and the simulator checks the product without sharing its code"}
        store:
          files: ["**/internal/store/*.go", "!$test"]
          list-mode: lax
          allow: [joorsync/internal/catalog, joorsync/internal/reconcile]
          deny:
            - {pkg: joorsync/, desc: the store knows only the rules}
            - {pkg: go.temporal.io, desc: the store knows nothing of Temporal}
        joor:
          files: ["**/internal/joor/*.go", "!$test"]
          list-mode: lax
          allow: [joorsync/internal/catalog, joorsync/internal/reconcile, joorsync/internal/config]
          deny:
            - {pkg: joorsync/, desc: the adapter knows only the rules and the settings}
            - {pkg: go.temporal.io, desc: the adapter knows nothing of Temporal}
        ingress:
          files: ["**/ingress/*.go", "!$test"]
          list-mode: lax
          allow: [joorsync/workflows, joorsync/internal/catalog, joorsync/internal/config, joorsync/internal/joor/signature]
          deny:
            - {pkg: joorsync/, desc: the mirror must stay out of the request path}
        workflows:
          files: ["**/workflows/*.go", "!$test"]
          list-mode: lax
          allow: [joorsync/activities, joorsync/internal/catalog, joorsync/internal/reconcile]
          deny:
            - {pkg: joorsync/, desc: workflows leave all I/O to activities}
            - {pkg: github.com/go-chi, desc: workflows leave all I/O to activities}
            - {pkg: net/http, desc: workflows leave all I/O to activities}
        activities:
          files: ["**/activities/*.go", "!$test"]
          list-mode: lax
          allow: [joorsync/internal/store, joorsync/internal/joor, joorsync/internal/catalog, joorsync/internal/reconcile, joorsync/internal/config]
          deny:
            - {pkg: joorsync/, desc: activities are handed whatever lies above them}
        worker:
          files: ["**/worker/*.go", "!$test"]
          list-mode: lax
          allow: [joorsync/workflows, joorsync/activities, joorsync/internal/store, joorsync/internal/joor, joorsync/internal/config]
          deny:
            - {pkg: joorsync/, desc: the worker only registers and schedules}
        sql:
          files:
            - "!$test"
            - "!**/bench/**"
            - "!**/internal/{store,postgres,standalone,testenv,joorsim,demo}/*.go"
          deny:
            - {pkg: github.com/jackc/pgx, desc: the product's SQL is all in internal/store}
        server:
          files: ["!**/internal/standalone/*.go"]
          deny:
            - {pkg: go.temporal.io/server, desc: only joorsync-standalone links the Temporal server}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
