"""From result files to executions."""
