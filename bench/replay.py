"""What `samecause replay` costs, beside the model's own time in the same run.

usage: python bench/replay.py HISTORY --out FILE [any other option of the command]

The command runs in this process, on a Postgres of its own. It exits with 1 if the figure misses its target.
"""

import os
import resource
import sys
import time

from usage import postgres_seconds

from app.cli import cli
from app.index.embedder import Embedder
from app.ops.embedded import throwaway_postgres
from app.settings import Settings
from tests.model import model_dir

TARGET = 1.3


def main():
    embed, texts, peaks = Embedder.embed, [], []

    def timed_embed(embedder, text):
        began = time.thread_time()
        vector = embed(embedder, text)
        texts.append(time.thread_time() - began)
        peaks.append(_peak_megabytes())
        return vector

    Embedder.embed = timed_embed
    with throwaway_postgres(Settings()) as url:
        os.environ.update(DATABASE_URL=url, SAMECAUSE_MODEL_DIR=str(model_dir()))
        began, idle_postgres = time.perf_counter(), postgres_seconds(url)
        cli(["replay", *sys.argv[1:]], standalone_mode=False)
        clock, postgres = time.perf_counter() - began, postgres_seconds(url) - idle_postgres
    model, whole = sum(texts), time.process_time() + postgres
    print(f"the model, on {len(texts):,} texts".ljust(32) + f"{model:7,.0f} s of CPU")
    print(f"the rest of the command         {time.process_time() - model:7,.0f} s")
    print(f"Postgres                        {postgres:7,.0f} s")
    print(f"in all                          {whole:7,.0f} s, {whole / model:.2f} times the model's")
    print(
        f"on the clock                    {clock:7,.0f} s, {clock / model:.2f} times the model's on one core"
    )
    tenths = [peaks[len(peaks) * tenth // 10 - 1] for tenth in range(1, 11)]
    print("peak memory after each tenth   ", *(f"{peak:,}" for peak in tenths), "MB")
    sys.exit(0 if whole <= TARGET * model else f"Missed its target of {TARGET} times.")


def _peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1_024


if __name__ == "__main__":
    main()
