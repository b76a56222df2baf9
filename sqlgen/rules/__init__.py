"""DataBrew's data-quality rulesets."""
