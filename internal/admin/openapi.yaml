openapi: 3.0.3
info:
  title: joorsync read API
  version: "1"
  description: |
    The mirrored JOOR catalog and its feed of changes, on joorsync's admin port.

    To keep a copy, page through /products and remember the `cursor` of the first page. Then follow
    /changes from that cursor, and fetch each product that it names. After a 410, start again.

    A process serves 8 requests for /products at once, 16 for /products/{id} and 256 for /changes.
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
        - {name: id, in: path, required: true, schema: {type: string}, description: "JOOR's product ID, percent-encoded."}
        - $ref: "#/components/parameters/account"
      responses:
        "200":
          description: The product as it is now.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Product"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404":
          description: "`product_not_found`: the product is deleted, or was never seen."
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Error"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /products:
    get:
      operationId: listProducts
      summary: A page of live products, in byte order of their IDs
      description: A page ends at `limit` products, or with the product that takes it to 4 MiB.
      parameters:
        - $ref: "#/components/parameters/account"
        - {name: after, in: query, schema: {type: string}, description: "The `next` of the page before."}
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
        - $ref: "#/components/parameters/account"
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

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: The value of JOORSYNC_ADMIN_TOKEN.}

  parameters:
    account: {name: account, in: query, schema: {type: string, default: default}, description: The account's name in joorsync.}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}, description: The most rows in a page.}

  responses:
    BadRequest:
      description: "`bad_request`: a parameter is unknown, repeated or malformed. `unknown_account`: there is no such account."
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
      required: [products, next, cursor]
      properties:
        products: {type: array, items: {$ref: "#/components/schemas/Product"}}
        next: {type: string, nullable: true, description: "The `after` of the next page; null on the last."}
        cursor: {type: string, description: "Where the feed stood before this page was read. Follow /changes from the first page's."}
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
                 no_such_path, read_only, cursor_expired, cursor_unknown, unavailable, busy]
        message: {type: string, description: "The cause and the remedy, for a person."}
