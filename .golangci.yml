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
        pure:
          files: ["**/internal/{catalog,reconcile,subscription}/*.go", "**/internal/catalog/{tree,diff,match,label}/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/go-json-experiment/json, github.com/zeebo/xxh3, golang.org/x/text, joorsync/internal/catalog, joorsync/internal/reconcile$]
          deny:
            - {pkg: os, desc: the rules do no I/O}
            - {pkg: net, desc: the rules do no I/O}
        destination:
          files: ["**/internal/destination/*.go", "**/internal/destination/{jq,yamlfile}/*.go", "!$test"]
          list-mode: lax
          allow: [net/http$, net/url$, joorsync/internal/catalog, joorsync/internal/destination/jq$, joorsync/internal/destination/yamlfile$, joorsync/internal/redact$, joorsync/internal/retryafter$]
          deny:
            - {pkg: os, desc: the rules do no I/O}
            - {pkg: net, desc: the rules do no I/O}
            - {pkg: joorsync/, desc: a destination's rules know only the catalog's}
        sender:
          files: ["**/internal/destination/sender/*.go", "!$test"]
          list-mode: lax
          allow: [joorsync/internal/destination$, joorsync/internal/redact$]
          deny:
            - {pkg: joorsync/, desc: the sender only makes calls}
        independent:
          files: ["**/internal/{config,logs,redact,retryafter,joorsim,pimsim}/*.go", "!$test"]
          deny:
            - {pkg: joorsync/, desc: "config, logs and redact are leaves, and the simulator checks the product without sharing its code"}
        store:
          files: ["**/internal/store/**", "!$test"]
          list-mode: lax
          allow: [joorsync/internal/store, joorsync/internal/catalog$, joorsync/internal/catalog/match$, joorsync/internal/destination$, joorsync/internal/reconcile$, joorsync/internal/subscription$]
          deny:
            - {pkg: joorsync/, desc: the store knows only the rules}
            - {pkg: go.temporal.io, desc: the store knows nothing of Temporal}
        joor:
          files: ["**/internal/joor/**", "!$test"]
          list-mode: lax
          allow: [joorsync/internal/catalog$, joorsync/internal/reconcile$, joorsync/internal/subscription$, joorsync/internal/config$, joorsync/internal/redact$, joorsync/internal/retryafter$]
          deny:
            - {pkg: joorsync/, desc: the adapter knows only the rules and the settings}
            - {pkg: go.temporal.io, desc: the adapter knows nothing of Temporal}
        ingress:
          files: ["**/ingress/**", "!$test"]
          list-mode: lax
          allow:
            [joorsync/ingress/, joorsync/internal/starter$, joorsync/internal/joor/signature$, joorsync/internal/catalog$, joorsync/internal/config$, joorsync/internal/logs$]
          deny:
            - {pkg: joorsync/, desc: the mirror must stay out of the request path}
        receive:
          files: ["**/ingress/receive/*.go", "!$test"]
          list-mode: lax
          allow: [joorsync/internal/catalog$]
          deny:
            - {pkg: joorsync/, desc: "it takes care of sockets and memory, and knows nothing of deliveries"}
        workflows:
          files: ["**/workflows/*.go", "!$test"]
          list-mode: lax
          allow: [joorsync/activities$, joorsync/internal/catalog$, joorsync/internal/destination$, joorsync/internal/reconcile$, joorsync/internal/subscription$, joorsync/internal/config$]
          deny:
            - {pkg: joorsync/, desc: workflows leave all I/O to activities}
            - {pkg: net, desc: workflows leave all I/O to activities}
            - {pkg: go.temporal.io/sdk/client, desc: the client's side is in internal/starter}
        activities:
          files: ["**/activities/*.go", "!$test"]
          list-mode: lax
          allow:
            [joorsync/internal/store, joorsync/internal/joor$, joorsync/internal/publish$, joorsync/internal/destination$, joorsync/internal/catalog$, joorsync/internal/reconcile$, joorsync/internal/subscription$, joorsync/internal/config$, joorsync/internal/logs$]
          deny:
            - {pkg: joorsync/, desc: activities are handed whatever lies above them}
            - {pkg: go.temporal.io/sdk/client, desc: the client's side is in internal/starter}
        starter:
          files: ["**/internal/starter/*.go", "!$test"]
          list-mode: lax
          allow: [joorsync/workflows$, joorsync/activities$, joorsync/internal/catalog$, joorsync/internal/reconcile$, joorsync/internal/config$]
          deny:
            - {pkg: joorsync/, desc: the starter talks to Temporal alone}
        worker:
          files: ["**/worker/*.go", "!$test"]
          list-mode: lax
          allow:
            [joorsync/workflows$, joorsync/activities$, joorsync/internal/starter$, joorsync/internal/publish$, joorsync/internal/store/mirror$, joorsync/internal/store/inbox$, joorsync/internal/store/destinations$, joorsync/internal/config$, joorsync/internal/logs$]
          deny:
            - {pkg: joorsync/, desc: the worker only registers and schedules}
        accounts:
          files: ["**/internal/accounts/*.go", "!$test"]
          list-mode: lax
          allow: [joorsync/internal/store, joorsync/internal/joor, joorsync/internal/config$, joorsync/internal/logs$]
          deny:
            - {pkg: joorsync/, desc: accounts knows only the store and what makes a setting valid}
        publish:
          files: ["**/internal/publish/**", "!$test"]
          deny:
            - {pkg: go.temporal.io, desc: an activity calls it; it knows nothing of Temporal}
        replay:
          files: ["**/internal/replay/*.go", "!$test"]
          list-mode: lax
          allow: [joorsync/internal/starter$, joorsync/activities$, joorsync/internal/store, joorsync/internal/catalog$]
          deny:
            - {pkg: joorsync/, desc: replay needs only the places where a delivery can be}
        purge:
          files: ["**/internal/purge/*.go", "!$test"]
          list-mode: lax
          allow: [joorsync/internal/starter$, joorsync/internal/store]
          deny:
            - {pkg: joorsync/, desc: a purge needs only the places where content can be}
        inspect:
          files: ["**/internal/{inspect,metrics,notify}/**", "!$test"]
          deny:
            - {pkg: joorsync/internal/admin, desc: answers are values that others present}
            - {pkg: joorsync/internal/metrics, desc: answers are values that others present}
            - {pkg: joorsync/internal/notify, desc: answers are values that others present}
        browse:
          files: ["**/internal/browse/*.go", "!$test"]
          list-mode: lax
          allow: [joorsync/internal/store, joorsync/internal/catalog]
          deny:
            - {pkg: joorsync/, desc: the catalog's questions need only the mirror and the rules}
        sheet:
          files: ["**/internal/sheet/*.go", "**/internal/sheet/xlsx/*.go", "!$test"]
          list-mode: lax
          allow: [joorsync/internal/catalog, joorsync/internal/sheet/xlsx$]
          deny:
            - {pkg: joorsync/, desc: a sheet is written from values}
        roles:
          files: ["**/internal/**", "!**/internal/{app,cli,standalone}/*.go", "!$test"]
          deny:
            - {pkg: joorsync/internal/app, desc: only commands run a process}
            - {pkg: joorsync/ingress, desc: app wires the roles together}
            - {pkg: joorsync/worker, desc: app wires the roles together}
        cli:
          files: ["!$test", "!**/cmd/**", "!**/internal/cli/*.go"]
          deny:
            - {pkg: joorsync/internal/cli$, desc: "what a command concludes belongs in inspect, where others can use it"}
            - {pkg: github.com/alecthomas/kong, desc: only commands have flags}
        test-rigs:
          files: ["!$test", "!**/bench/**", "!**/internal/{testenv,standalone/demo,sheet/sheettest}/*.go"]
          deny:
            - {pkg: joorsync/internal/joorsim, desc: the product does not depend on the simulator}
            - {pkg: joorsync/internal/testenv, desc: that is for tests}
            - {pkg: joorsync/internal/pimsim, desc: the product does not depend on the simulated receiver}
        standalone:
          files: ["!$test", "!**/bench/**", "!**/cmd/joorsync-standalone/*.go", "!**/internal/{standalone,testenv}/**"]
          deny:
            - {pkg: joorsync/internal/standalone, desc: that is for joorsync-standalone}
        sql:
          files: ["!$test", "!**/bench/**", "!**/internal/{store,standalone,testenv,joorsim,pimsim}/**"]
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
