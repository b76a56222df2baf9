"""Exact data profiles: one result, in DataBrew's, Dataplex's, a terminal's and a browser's form."""
