"""How an amount names its currency, if not by a sign such as `$`."""

# A pattern that means the same to Python, DuckDB and Trino.
CURRENCY_CODES = r"USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL|Rs\.?|kr\.?"
