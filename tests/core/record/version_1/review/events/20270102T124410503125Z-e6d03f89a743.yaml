{
  "format": 1,
  "kind": "label",
  "author": "reviewer",
  "time": "2027-01-02T12:44:10.503125Z",
  "label": "grader error",
  "cases": [
    "q0"
  ],
  "digests": [
    "1e1ec69ec2fa87bc:e46772:e4fd5ad9b5527952"
  ],
  "after": [
    "20270102T124409728121Z-870147b6cb8f"
  ],
  "supersedes": [],
  "nonce": "606e6332fdccc6c8"
}
