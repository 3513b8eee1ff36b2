{
  "format": 1,
  "kind": "note",
  "author": "reviewer",
  "time": "2027-01-02T12:44:11.245803Z",
  "cases": [
    "q0"
  ],
  "text": "Right, but terse 🙂",
  "after": [
    "20270102T124410503125Z-e6d03f89a743"
  ],
  "nonce": "f0771b34195a9211"
}
