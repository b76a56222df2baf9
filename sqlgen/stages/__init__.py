"""Work in a stage's engine: plan, deploy and verify views, read tables and land results."""
