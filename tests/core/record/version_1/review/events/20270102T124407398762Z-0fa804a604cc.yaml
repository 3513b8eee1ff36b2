{
  "format": 1,
  "kind": "reason",
  "author": "engineer",
  "time": "2027-01-02T12:44:07.398762Z",
  "event": "20270102T124405880621Z-e513d12ffc4f",
  "reason": "The expected answer is empty",
  "after": [
    "20270102T124406635613Z-8f953a5ac33e"
  ],
  "supersedes": [],
  "nonce": "f5719b47f9cee599"
}
