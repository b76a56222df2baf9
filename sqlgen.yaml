# The example project: `sqlgen run -v` builds it here, and `sqlgen generate --stage prod` writes its Athena views.
stages:
  dev:
    engine: duckdb
    database: build/dev.duckdb
    source: fixtures/raw/{db}/{view}.*

  prod:
    engine: athena
    region: ${AWS_REGION:-eu-west-1}
    workgroup: primary
    source: "{db}_raw.{view}"

views:
  marts.revenue_by_country:
    source: shop.orders
    with: {customers: shop.customers}
