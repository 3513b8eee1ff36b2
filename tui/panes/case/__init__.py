"""One case: its text, its repeats and its conversations."""
