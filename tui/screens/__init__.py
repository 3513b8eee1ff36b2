"""The screens: starting, several candidates, and one review."""
