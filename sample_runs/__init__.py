"""Synthetic result files, and the script that writes them."""
