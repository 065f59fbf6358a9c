"""What the benchmarks share: their output, and their workers' settings."""

import os


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


def single_threaded():
    """Give each worker process one thread, as there is a worker for each core."""
    os.environ.update(POLARS_MAX_THREADS="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
