{
  "format": 1,
  "kind": "plan",
  "author": "lead",
  "time": "2027-01-02T12:44:05.110054Z",
  "plan": {
    "results": [
      "../baseline.csv",
      "../candidate.csv"
    ],
    "margin": "0.02",
    "critical": [
      "case=q0"
    ],
    "independent_approver": "true"
  },
  "on_hand": [
    "../baseline.csv",
    "../candidate.csv"
  ],
  "after": [
    "20270102T124404328630Z-858cf69d1ce8"
  ],
  "supersedes": [
    "20270102T124404328630Z-858cf69d1ce8"
  ],
  "nonce": "9c0c8a6f36cee1ec"
}
