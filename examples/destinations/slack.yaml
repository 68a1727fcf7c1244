# Tells a Slack channel when a price changes or a style is dropped. See slack.md.
start: now
parts: [prices]
batch: 1000
rate: 1/min
concurrency: 1
request: |
  def title: .data | (.product.core.name // .product_id | tostring)[:80]
    + (.product.core.product_identifier | if . then " (\(.))"[:40] else "" end);

  def dropped: select(.type == "product.deleted") | "Dropped: \(title)";

  # These two fields are the simulator's.
  def repriced: [differences[] | select(.field | IN("wholesale_value", "retail_value")).text] as $prices
    | select($prices != []) | "Price changed: \(title): \($prices | join("; "))";

  # One line of at most 280 characters, in which nothing can be a mention or a link with a label.
  def harmless: gsub("<"; "‹") | gsub(">"; "›") | gsub("@"; "＠") | gsub("[\\p{Cc}\\p{Z}]+"; " ")
    | if length > 280 then .[:279] + "…" else . end;

  [(.[] | dropped), (.[] | repriced)] | select(length > 0)
  | ([.[:10][] | harmless] + [length - 10 | select(. > 0) | "and \(.) more"]) as $lines
  | {body: {
      text: "JOOR: \(length) \(if length == 1 then "style" else "styles" end) changed",
      blocks: [{type: "section", text: {type: "plain_text", emoji: false, text: $lines | join("\n")}}]
    }}
