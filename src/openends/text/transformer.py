"""Sentence models on ONNX Runtime."""

import os
from collections import defaultdict
from functools import cached_property

import numpy as np

from openends.text.vectors import unit_rows


class SentenceEncoder:
    def __init__(self, name):
        self.name = self.fingerprint = name
        self.model_name = "all-MiniLM-L6-v2"

    @cached_property
    def _model(self):
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer, Truncation

        repo = "Xenova/all-MiniLM-L6-v2"
        tokenizer = Tokenizer.from_file(hf_hub_download(repo, "tokenizer.json"))
        tokenizer.padding, tokenizer.truncation = None, Truncation(256)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        path = hf_hub_download(repo, "onnx/model.onnx")
        return tokenizer.compile(), onnxruntime.InferenceSession(path, options)

    def encode(self, texts):
        tokenizer, session = self._model
        tokens = [e.ids for e in tokenizer.encode_batch(list(texts))]
        groups = defaultdict(list)
        for row, ids in enumerate(tokens):
            groups[len(ids)].append(row)
        out = np.zeros((len(tokens), 384), np.float32)
        for rows in groups.values():
            for i in range(0, len(rows), 32):
                ids = np.array([tokens[r] for r in rows[i : i + 32]])
                feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
                out[rows[i : i + 32]] = session.run(None, feed)[0].mean(1)
        return unit_rows(out)
