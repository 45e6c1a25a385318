"""Print the ids and byte offsets that Hugging Face's tokenizer gives each text of a JSON list.

    tokenize_with_hugging_face.py VOCABULARY < TEXTS
"""

import json
import sys
from itertools import accumulate

from tokenizers import BertWordPieceTokenizer


def main() -> None:
    tokenizer = BertWordPieceTokenizer(sys.argv[1], lowercase=True)
    results = []
    for text in json.load(sys.stdin.buffer):
        encoding = tokenizer.encode(text)
        offsets = [0, *accumulate(len(character.encode()) for character in text)]
        pairs = zip(encoding.ids, encoding.offsets, strict=True)
        results.append([{"ID": id_, "Start": offsets[start], "End": offsets[end]} for id_, (start, end) in pairs])
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
