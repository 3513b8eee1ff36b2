"""From executions to a frozen Comparison."""
