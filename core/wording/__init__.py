"""Every sentence about a comparison, worded once for the report, the statement and the screens."""
