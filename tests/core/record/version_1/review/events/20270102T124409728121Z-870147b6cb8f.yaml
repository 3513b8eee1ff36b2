{
  "format": 1,
  "kind": "seen",
  "author": "reviewer",
  "time": "2027-01-02T12:44:09.728121Z",
  "cases": [
    "q4"
  ],
  "seen": true,
  "after": [
    "20270102T124408937098Z-d869e3b0373c"
  ],
  "supersedes": [],
  "nonce": "f36b49b4d2e6d4ba"
}
