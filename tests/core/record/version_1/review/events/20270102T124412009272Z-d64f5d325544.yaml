{
  "format": 1,
  "kind": "note",
  "author": "reviewer",
  "time": "2027-01-02T12:44:12.009272Z",
  "cases": [
    "q1"
  ],
  "text": "Wrong case",
  "after": [
    "20270102T124411245803Z-201dc25b39b9"
  ],
  "nonce": "b6cc35e1f72636b6"
}
