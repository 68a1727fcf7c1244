# Keeps a Meilisearch index equal to the mirror. See meilisearch.md.
auth:
  bearer: api_key
batch: 500
request: |
  # Meilisearch takes only letters, digits, - and _ in an ID, and one bad ID fails a whole batch.
  def id: "\(.account)/\(.product_id)" | sha256;

  def document: {id: id, account, product_id} + (.product | {
    name: .core.name,
    style: .core.product_identifier,
    description: .core.description,
    # The paths inside these lists are the simulator's.
    colors: [.colors[].name],
    sizes: [.colors[].skus[]?.size] | unique,
    collections: [.collections[].name],
    image: .images[0].url,
    prices: [.prices[] | {color, currency, wholesale: .wholesale_value}]
  });

  (map(select(.type != "product.deleted").data | document) | select(length > 0)
    | {path: ["documents"], query: {primaryKey: "id"}, body: .}),
  (map(select(.type == "product.deleted").data | id) | select(length > 0)
    | {path: ["documents", "delete-batch"], body: .})
