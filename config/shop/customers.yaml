# A CRM export, typed by hand over years.
customer_id:
  type: int
  conversion_required: true

company:
  type: string
  clean_actions: [collapse_whitespace]

email:
  type: string
  description: Lower case; the billing address where there is no other.
  clean_actions:
    - remove_na
    - coalesce: [billing_email]
    - trim
    - lower

billing_email:
  skip: true

phone:
  type: string
  clean_actions: [keep_only_numbers]

country:
  type: string
  default: unknown
  clean_actions:
    - trim
    - upper
    - replace: [UK, GB]

Signed Up:
  rename: signed_up
  type: date
  format: ["%Y-%m-%d", "%d/%m/%Y", "%d %b %Y"]

newsletter:
  type: boolean
  default: false
