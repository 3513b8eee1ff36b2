{
  "format": 1,
  "kind": "restore",
  "author": "engineer",
  "time": "2027-01-02T12:44:06.635613Z",
  "reason": "Only q15 is broken",
  "cases": [
    "q14"
  ],
  "after": [
    "20270102T124405880621Z-e513d12ffc4f"
  ],
  "supersedes": [
    "20270102T124405880621Z-e513d12ffc4f"
  ],
  "nonce": "da4def3c44165ff0"
}
