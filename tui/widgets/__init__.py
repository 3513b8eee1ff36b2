"""The few widgets that every pane is made of, all on the line API."""
