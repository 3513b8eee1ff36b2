{
  "format": 1,
  "kind": "replace",
  "author": "engineer",
  "time": "2027-01-02T12:44:08.937098Z",
  "rule": "provider-outage",
  "reason": "HTTP 503",
  "run": "candidate",
  "path": "../rerun.csv",
  "files": [
    [
      "../rerun.csv",
      "8ee254b40f86384826db0a1fe5a0b3db6b8b410ddbd928ac683eb98a7f083ba9"
    ]
  ],
  "removed": [
    [
      "candidate",
      "q5",
      "2"
    ]
  ],
  "added": [
    [
      "candidate",
      "q5",
      "1"
    ]
  ],
  "digests": [
    [
      "q5",
      "7036df1f3b52298e:e46772:aa978e5349b2349f"
    ]
  ],
  "after": [
    "20270102T124408142821Z-8643c42947ef"
  ],
  "nonce": "a540aa1870094727"
}
