{
  "format": 1,
  "kind": "undo",
  "author": "reviewer",
  "time": "2027-01-02T12:44:12.519180Z",
  "event": "20270102T124412009272Z-d64f5d325544",
  "after": [
    "20270102T124412009272Z-d64f5d325544"
  ],
  "nonce": "e0d63066b9000215"
}
