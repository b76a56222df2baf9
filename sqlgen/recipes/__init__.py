"""AWS Glue DataBrew recipes, compiled to relations."""
