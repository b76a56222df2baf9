"""YAML column specs: reading them, compiling them, checking data against them and inferring them."""
