# Keeps a product in Akeneo for each style in the mirror. See akeneo.md.
auth:
  oauth2:
    token_url: /api/oauth/v1/token
    client_id: YOUR_CLIENT_ID
    client_secret: client_secret
    username: YOUR_USERNAME
    password_secret: password
parts: [core, prices]
batch: 100      # the most lines that Akeneo takes in a request
concurrency: 1  # it allows 4, but parallel writes can deadlock
rate: 10/s
timeout: 2m
request: |
  def value: [{locale: null, scope: null, data: .}];

  # The codes of the attributes are yours. The paths inside .prices are the simulator's.
  def attributes: {
    name: .core.name | value,
    description: .core.description | value,
    wholesale_price: .prices | unique_by(.currency) | map({amount: .wholesale_value, currency}) | value
  };

  {
    method: "PATCH",
    path: "/api/rest/v1/products",
    headers: {"Content-Type": "application/vnd.akeneo.collection+json"},
    lines: map({identifier: "\(.data.account).\(.data.product_id)"} +
      if .type == "product.deleted" then {enabled: false}
      else {enabled: true, values: .data.product | attributes} end)
  }
errors: |
  # The reply is 200 whatever became of the products, with a line for each.
  select(.status == 200)
  | INDEX(.lines[]; .line) as $answers
  | range(.changes | length) as $index
  | $answers["\($index + 1)"] // error("the reply has no line \($index + 1)")
  | select(.status_code | IN(201, 204) | not)
  | {index: $index, refuse: "\(.status_code) \(.message // "") \(.errors // "")"}
