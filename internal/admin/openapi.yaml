openapi: 3.0.3
info:
  title: joorsync read API
  version: "1"
  description: |
    The mirrored JOOR catalog, its history and its feed of changes, on joorsync's admin port.

    To keep a copy, page through /products and remember the `cursor` of the first page. Then follow
    /changes from that cursor, and fetch each product that it names. After a 410, start again.

    A time is an RFC 3339 time, a date (2027-03-01), a day (yesterday, tuesday), or how long ago (30min,
    12h, 7d, 2w). Whatever names no zone is in UTC. A day means its start for `since`, and otherwise its end.

    A process serves 16 requests for /products/{id} at once, 256 for /changes, and 8 for each other list.
    One more waits up to 1 s for a turn, and then gets 503. A reply must be read within 60 s.
    The port keeps 1,000 connections, and closes any more at once.
servers:
  - url: /
security:
  - token: []
  - {} # on loopback, while JOORSYNC_ADMIN_TOKEN is not set

paths:
  /products/{id}:
    get:
      operationId: getProduct
      summary: One live product
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/account"
        - $ref: "#/components/parameters/at"
      responses:
        "200":
          description: The product as it is now, or was at `at`.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Product"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404":
          description: "`product_not_found`: the product is deleted or unknown, or was so at `at`."
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Error"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /products/{id}/history:
    get:
      operationId: getHistory
      summary: What changed in a live or deleted product, newest first
      description: A page ends at `limit` changes, or with the change that takes it to 4 MiB. It has a row for each part of each.
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/account"
        - {name: since, in: query, schema: {type: string}, description: A time. It may lie before the history begins.}
        - {name: until, in: query, schema: {type: string}, description: A time.}
        - {name: part, in: query, schema: {type: string}, description: "Only these parts, with commas between them."}
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: The page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/HistoryPage"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404":
          description: "`product_not_found`: the product was never live."
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Error"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /products:
    get:
      operationId: listProducts
      summary: A page of live products, in byte order of their IDs
      description: >-
        A page ends at `limit` products, with the product that takes it to 4 MiB, or once it has looked at
        up to 20,000. So with `q`, `collection` or `at` it can be empty and still have a `next`.
      parameters:
        - $ref: "#/components/parameters/account"
        - name: q
          in: query
          schema: {type: string, maxLength: 200}
          description: Only products that have each of these words somewhere, whatever the case or accents.
        - name: collection
          in: query
          schema: {type: string, maxLength: 200}
          description: Only products in the collection of this name or ID. If there is none, in those whose names begin with it.
        - $ref: "#/components/parameters/at"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: The page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ProductPage"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /changes:
    get:
      operationId: listChanges
      summary: The changes after a cursor, oldest first
      parameters:
        - $ref: "#/components/parameters/accountOrAll"
        - name: after
          in: query
          required: true
          schema: {type: string}
          description: >-
            The `cursor` of an earlier reply. A bare `seq`, such as 0, works too, but cannot always
            show that the database was restored from a backup.
        - $ref: "#/components/parameters/limit"
        - name: wait
          in: query
          schema: {type: integer, minimum: 0, maximum: 60, default: 0}
          description: How many seconds to wait for a change, if there is none yet.
      responses:
        "200":
          description: The page. It may be empty and still move the cursor, past other accounts' changes.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ChangePage"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "410":
          description: >-
            Changes would be missed, so take a new snapshot. `cursor_expired`: they have been pruned.
            `cursor_unknown`: the cursor is not from this feed, as after a restore from backup.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Error"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /discrepancies:
    get:
      operationId: listDiscrepancies
      summary: The open discrepancies, by account, product and part
      description: A page ends at `limit` discrepancies, or with the one that takes it to 4 MiB.
      parameters:
        - $ref: "#/components/parameters/accountOrAll"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: The page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/DiscrepancyPage"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /accounts:
    get:
      operationId: listAccounts
      summary: Every account, and which features it has on
      responses:
        "200":
          description: The accounts, by name.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AccountList"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Unavailable"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: The value of JOORSYNC_ADMIN_TOKEN.}

  parameters:
    account: {name: account, in: query, schema: {type: string, default: default}, description: The account's name in joorsync.}
    accountOrAll: {name: account, in: query, schema: {type: string, default: default}, description: "The account's name, or `*` for all."}
    id: {name: id, in: path, required: true, schema: {type: string}, description: "JOOR's product ID, percent-encoded."}
    at: {name: at, in: query, schema: {type: string}, description: "A time: answer as the mirror would have then."}
    after: {name: after, in: query, schema: {type: string}, description: "The `next` of the page before."}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}, description: The most rows in a page.}

  responses:
    BadRequest:
      description: >-
        `bad_request`: a parameter is unknown, repeated or malformed. `unknown_account`: there is no such
        account. `before_history`: `at` or `until` is before the history begins.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
    Unauthorized:
      description: "`unauthorized`: the token is missing or wrong."
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
    Forbidden:
      description: >-
        No token is set, and either the port is not on loopback (`token_not_set`) or the Host header
        does not name loopback (`foreign_host`).
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
    Unavailable:
      description: >-
        `unavailable`: PostgreSQL did not answer within 10 s. `busy`: the path has as many requests as
        it serves at once. Send the same request again, after `Retry-After`.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}

  schemas:
    Product:
      type: object
      description: The five parts are JOOR's JSON. Their numbers keep every digit, and may not fit a float.
      required: [account, product_id, version_at, core, images, colors, prices, collections]
      properties:
        account: {type: string}
        product_id: {type: string}
        version_at: {type: string, format: date-time, description: The greatest version seen of the product.}
        core: {type: object, additionalProperties: true, description: The product's own fields.}
        images: {type: array, items: {}}
        colors: {type: array, items: {}}
        prices: {type: array, items: {}}
        collections: {type: array, items: {}}
    ProductPage:
      type: object
      required: [products, next]
      properties:
        products: {type: array, items: {$ref: "#/components/schemas/Product"}}
        next: {type: string, nullable: true, description: "The `after` of the next page; null on the last."}
        cursor: {type: string, description: "Where the feed stood before this page was read. Follow /changes from the first page's. It is there unless `at` is."}
        at: {type: string, format: date-time, description: "How `at` was read. Give this for the next pages, since 7d moves."}
    HistoryRow:
      type: object
      required: [seq, account, product_id, part, before, after, version_at, changed_at, source, source_id, name, differences]
      properties:
        seq: {type: integer, format: int64, description: "That of the change in /changes."}
        account: {type: string}
        product_id: {type: string}
        part: {type: string, enum: [core, images, colors, prices, collections, product], description: "`product` if it came or went."}
        before: {nullable: true, description: The whole value. Null for a product that came.}
        after: {nullable: true, description: The whole value. Null for a product that went.}
        version_at: {type: string, format: date-time, description: The product's after the change.}
        changed_at: {type: string, format: date-time, description: When the mirror changed.}
        source: {type: string, enum: [delivery, export, decision]}
        source_id: {type: string, description: The ID of the delivery or the workflow.}
        name: {type: string, description: The product's name at the time.}
        differences: {type: array, items: {$ref: "#/components/schemas/Difference"}, description: "Empty for the part `product`."}
    HistoryPage:
      type: object
      required: [history, next, begins_at]
      properties:
        history: {type: array, items: {$ref: "#/components/schemas/HistoryRow"}}
        next: {type: string, nullable: true, description: "The `after` of the next page; null on the last."}
        begins_at: {type: string, format: date-time, description: When the history begins.}
    Difference:
      type: object
      required: [kind, field, where]
      properties:
        kind: {type: string, enum: [changed, added, removed, reordered]}
        field: {type: string, description: "Such as `wholesale_value`. Empty for an entry of the outermost list."}
        where: {type: array, items: {type: string}, description: "The values that tell which entry it is, outermost first."}
        before: {nullable: true}
        after: {nullable: true}
    Discrepancy:
      type: object
      required: [account, product_id, kind, part, ours, theirs, opened_at, seen_at, workflow_id, differences]
      properties:
        account: {type: string}
        product_id: {type: string}
        kind: {type: string, enum: [missing, deleted, emptied, missing_key, older, tie, untrusted]}
        part: {type: string, enum: [core, images, colors, prices, collections, product]}
        ours: {nullable: true, description: The mirror's value; null if it has none.}
        theirs: {nullable: true, description: The export's value; null if it has none.}
        opened_at: {type: string, format: date-time}
        seen_at: {type: string, format: date-time, description: When the last run that found it began.}
        workflow_id: {type: string, description: The reconciliation that found it.}
        differences: {type: array, items: {$ref: "#/components/schemas/Difference"}, description: From ours to theirs.}
    DiscrepancyPage:
      type: object
      required: [discrepancies, next]
      properties:
        discrepancies: {type: array, items: {$ref: "#/components/schemas/Discrepancy"}}
        next: {type: string, nullable: true, description: "The `after` of the next page; null on the last."}
    Account:
      type: object
      required: [name, webhook, webhooks, monitoring, export]
      properties:
        name: {type: string}
        webhook: {type: string, description: "Where JOOR sends its webhooks; a path alone unless JOORSYNC_PUBLIC_URL is set."}
        webhooks: &feature {type: string, enum: ["on", "off", unreadable]}
        monitoring: *feature
        export: *feature
    AccountList:
      type: object
      required: [accounts]
      properties:
        accounts: {type: array, items: {$ref: "#/components/schemas/Account"}}
    Change:
      type: object
      required: [seq, account, product_id, sections, deleted, changed_at]
      properties:
        seq: {type: integer, format: int64, description: "Rises in the order of commits, with gaps."}
        account: {type: string}
        product_id: {type: string}
        sections:
          type: array
          description: What changed. All four when a product appears, and none when it is deleted.
          items: {type: string, enum: [core, images, skus, collection_membership]}
        deleted: {type: boolean}
        changed_at: {type: string, format: date-time, description: When the mirror changed.}
    ChangePage:
      type: object
      required: [changes, cursor, more]
      properties:
        changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
        cursor: {type: string, description: "The `after` of the next call."}
        more: {type: boolean, description: The feed already goes on after this page.}
    Error:
      type: object
      required: [error, message]
      properties:
        error:
          type: string
          enum: [bad_request, unknown_account, unauthorized, token_not_set, foreign_host, product_not_found,
                 no_such_path, read_only, cursor_expired, cursor_unknown, before_history, unavailable, busy]
        message: {type: string, description: "The cause and the remedy, for a person."}
