"""Recognising personal data and DataBrew's advanced types, in portable SQL."""
