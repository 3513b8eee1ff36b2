{
  "format": 1,
  "kind": "plan",
  "author": "lead",
  "time": "2027-01-02T12:44:04.328630Z",
  "plan": {
    "results": [
      "../baseline.csv",
      "../candidate.csv"
    ],
    "margin": "0.05",
    "critical": [
      "case=q0"
    ],
    "independent_approver": "true"
  },
  "on_hand": [
    "../baseline.csv",
    "../candidate.csv"
  ],
  "supersedes": [],
  "nonce": "54ba99699c12b016"
}
