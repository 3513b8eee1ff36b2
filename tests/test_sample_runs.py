from pathlib import Path

from pairsight import sample_runs
from pairsight.sample_runs.generate import generate

SAMPLES = Path(sample_runs.__file__).parent


def result_files(folder):
    paths = [*folder.glob("*/*.jsonl"), *folder.glob("*/*.csv")]
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def test_the_generator_writes_the_committed_files_byte_for_byte(tmp_path):
    generate(tmp_path)
    written = result_files(tmp_path)
    assert written
    assert written == result_files(SAMPLES)
