"""Print the wall seconds that sentence-transformers takes to encode a JSON list of texts, once loaded and warm.

    time_sentence_transformers.py MODEL < TEXTS
"""

import json
import sys
import time

from sentence_transformers import SentenceTransformer


def main() -> None:
    texts = json.load(sys.stdin.buffer)
    model = SentenceTransformer(sys.argv[1], device="cpu")
    model.max_seq_length = 128  # as assay's encoder
    model.encode(texts[:64])
    started = time.perf_counter()
    model.encode(texts)
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main()
