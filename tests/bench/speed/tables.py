"""Writers of plain tables. Each takes the database that holds one run, its shape and the path to write."""

from tests.bench.speed.executions import RUNS, query

# Scores other than pass or fail, derived from it so that the candidate stays the better run.
CONTINUOUS = "(score + draw(number, 20 + (run = 'candidate')::INTEGER) / 1e6) / 2"
TRUTH = "(draw(number, 22) % 3 = 0)::INTEGER"
PREDICTION = f"CASE score WHEN 1 THEN {TRUTH} ELSE 1 - {TRUTH} END"
PROBABILITY = f"CASE {TRUTH} WHEN 1 THEN {CONTINUOUS} ELSE 1 - {CONTINUOUS} END"


def copying(options, select="FROM executions"):
    return lambda database, shape, path: database.execute(f"COPY ({select}) TO ? ({options})", [str(path)])


jsonl = copying("FORMAT json")
jsonl_gzip = copying("FORMAT json, COMPRESSION gzip")
jsonl_zstd = copying("FORMAT json, COMPRESSION zstd")
json_array = copying("FORMAT json, ARRAY true")
csv = copying("FORMAT csv")
csv_gzip = copying("FORMAT csv, COMPRESSION gzip")
tsv = copying("FORMAT csv, DELIMITER '\t'")
parquet = copying("FORMAT parquet")
continuous = copying("FORMAT csv", f"SELECT case_id, {CONTINUOUS} AS score FROM numbered")
classifier = copying(
    "FORMAT csv",
    f"SELECT case_id, {TRUTH} AS label, {PREDICTION} AS predicted, {PROBABILITY} AS probability FROM numbered",
)


def xlsx(database, shape, path):
    database.execute("FROM executions").df().to_excel(path, index=False)


def small_files(database, shape, path):
    path.mkdir()
    lines = [line for (line,) in database.execute("SELECT to_json(executions) FROM executions").fetchall()]
    size = -(-len(lines) // shape.files)
    for start in range(0, len(lines), size):
        (path / f"part-{start:07}.jsonl").write_text("\n".join(lines[start : start + size]) + "\n")


def wide(database, shape, path):
    """Both runs, a column each."""
    baseline, candidate = (query(shape, run) for run in RUNS)
    select = f"""
        SELECT case_id, a.score AS baseline, b.score AS candidate
        FROM ({baseline}) AS a JOIN ({candidate}) AS b USING (case_id)
        ORDER BY a.number
    """
    copying("FORMAT csv", select)(database, shape, path)
