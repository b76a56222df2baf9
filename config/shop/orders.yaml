# From a German till: semicolons, decimal commas and local time with its offset.
order_id:
  type: bigint
  conversion_required: true
  clean_actions:
    - replace: ORD-

customer_id:
  type: int
  conversion_required: true

placed_at:
  type: timestamp
  description: In UTC.

quantity:
  type: int
  decimal: ","
  default: 1
  clean_actions: [remove_na]

total:
  type: decimal(10,2)
  decimal: ","
  description: In euros; a refund is negative.
  clean_actions: [keep_only_numbers]

status:
  type: string
  clean_actions: [trim, lower]
