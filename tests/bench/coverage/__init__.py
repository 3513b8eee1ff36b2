"""The seeded study behind docs/statistics.md. Run it with `make coverage`."""
