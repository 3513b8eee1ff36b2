"""The verdict and the evidence behind it."""
