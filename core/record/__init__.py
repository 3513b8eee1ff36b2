"""A review's plan and events, and what follows from them: exclusions, labels, the statement and its approval."""
