# Synthetic, and written in format version 1. It must keep opening: never write it again.
results:
  - "../baseline.csv"
  - "../candidate.csv"
margin: 0.02
critical: ["case=q0"]
independent_approver: true
