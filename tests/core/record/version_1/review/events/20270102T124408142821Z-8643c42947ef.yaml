{
  "format": 1,
  "kind": "exclude",
  "author": "engineer",
  "time": "2027-01-02T12:44:08.142821Z",
  "rule": "provider-outage",
  "reason": "HTTP 503",
  "executions": [
    [
      "baseline",
      "q2",
      "2"
    ]
  ],
  "chosen_by": "filter status=error",
  "digests": [
    [
      "q2",
      "35a323a5e3b1ef5a:e46772:2fd37aa024611297"
    ]
  ],
  "after": [
    "20270102T124407398762Z-0fa804a604cc"
  ],
  "supersedes": [],
  "nonce": "c5d085231b4db4c5"
}
