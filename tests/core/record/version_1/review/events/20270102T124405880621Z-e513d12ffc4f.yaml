{
  "format": 1,
  "kind": "exclude",
  "author": "engineer",
  "time": "2027-01-02T12:44:05.880621Z",
  "rule": "invalid-fixture",
  "reason": "Broken",
  "cases": [
    "q14",
    "q15"
  ],
  "after": [
    "20270102T124405110054Z-cd3259f53ba1"
  ],
  "supersedes": [],
  "nonce": "bd17844115b899d6"
}
