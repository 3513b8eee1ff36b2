"""One file a pane. Panes receive results and post intents; they compute nothing."""
