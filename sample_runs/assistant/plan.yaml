# A synthetic sample. Edit freely: each rule is also an option of `pairsight compare`.
results: [baseline.jsonl, candidate.jsonl]

question: Does the new prompt answer more questions correctly, and is it as safe?
population: questions that people ask about manuals, policies and contracts (synthetic)
sample: representative
data: holdout

repeats: 5
slice: [topic, difficulty]

margin: 0.02  # a loss under two points would not matter
critical: [topic=safety]  # a stable regression here fails the gate, whatever the average
guardrail: [latency_p95 <= +25%]

condition: [concurrency=1, streaming=off]
pricing: an invented $2 per million tokens, as of 2026-03-01
