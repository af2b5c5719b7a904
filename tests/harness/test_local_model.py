"""Real small models: through transformers here, and through litellm and a real server."""

import json
import socket
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
import transformers

import harness
from harness.models.branches import Batch, Tree
from harness.models.decoding import Decoder, Sampling
from tests.support.helpers import SMALL_MODEL, cli

PROMPT = [5, 6, 7, 8, 9, 10]
SIZES = {
    "vocab_size": 16,
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
}
SIZES |= {"num_key_value_heads": 2, "head_dim": 8, "eos_token_id": 2, "initializer_range": 0.3}
DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]


def tiny(family, **more):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, **SIZES, **more)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


def decoder(model):
    return Decoder(model, SimpleNamespace(eos_token_id=2))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("family", "more", "layout"),
    [
        ("llama", {}, Tree),
        ("qwen3", {}, Tree),
        ("mistral", {"sliding_window": 4}, Batch),
        ("gemma2", {"sliding_window": 4}, Batch),
    ],
)
def test_shared_decoding_gives_each_samples_own_log_probability(family, more, layout, device):
    plain, shared = tiny(family, **more), decoder(tiny(family, **more).to(device))
    assert isinstance(shared._branches, layout)
    for prompt in (PROMPT, [*PROMPT[:4], 3, 3, 4], [9, 9]):
        for drawn in shared.sample(prompt, [(seed,) for seed in range(12)], Sampling(20)):
            logprobs = (
                plain(torch.tensor([prompt + drawn.tokens])).logits[0].log_softmax(-1)[len(prompt) - 1 :]
            )
            expected = sum(logprobs[step, token].item() for step, token in enumerate(drawn.tokens))
            assert drawn.logprob == pytest.approx(expected, abs=2e-3)
            assert drawn.finished == (drawn.tokens[-1] == 2)


def test_sampling_follows_transformers_own_truncation():
    logits = tiny("llama")(torch.tensor([PROMPT])).logits[:, -1].detach()
    for warp in (
        transformers.TemperatureLogitsWarper(2.0),
        transformers.TopKLogitsWarper(6),
        transformers.TopPLogitsWarper(0.8),
    ):
        logits = warp(None, logits)
    drawn = decoder(tiny("llama")).sample(PROMPT, [(seed,) for seed in range(4000)], Sampling(1, 2.0, 6, 0.8))
    counts, expected = Counter(sample.tokens[0] for sample in drawn), logits.softmax(-1)[0]
    assert set(counts) == set(expected.nonzero()[:, 0].tolist())
    assert [counts[token] / 4000 for token in range(16)] == pytest.approx(expected.tolist(), abs=0.025)


def test_a_sample_does_not_depend_on_those_drawn_with_it():
    shared = decoder(tiny("llama"))
    together = shared.sample(PROMPT, [(seed,) for seed in range(6)], Sampling(12))
    assert [shared.sample(PROMPT, [(seed,)], Sampling(12))[0].tokens for seed in range(6)] == [
        d.tokens for d in together
    ]


def test_the_command_turns_text_into_tables_with_a_real_model():
    local = [
        f"model.name={SMALL_MODEL}",
        "model.max_tokens=60",
        "generator=direct",
        "generator.shots=3",
        "limit=2",
        "n=4",
    ]
    cli(*local, "selector=map", "logger=none", "hydra.run.dir=out")
    run = harness.Run("out")
    assert run.scores["ship/col/em/f1"] > 50 and run.summary.usage.new.cost == 0
    sample = json.loads(Path("out/samples.jsonl").read_text().splitlines()[0])
    assert sample["logprob"] < 0 and sample["model"] == SMALL_MODEL
    assert sample["sent"] == {"temperature": 1, "top_k": 40, "top_p": 0.95, "max_tokens": 60, "seed": 0}


def test_a_schema_is_enforced_and_a_long_text_is_not_cut():
    Path("schema.yaml").write_text("tables: {Ship: {columns: [Name]}}")
    texts = ["The ship Kestrel came in.", "word " * 9000]
    run = harness.extract(
        texts, schema="schema.yaml", overrides=[f"model.name={SMALL_MODEL}", "model.max_tokens=60", "n=2"]
    )
    response = json.loads((run.folder / "samples.jsonl").read_text().splitlines()[0])["response"]
    assert list(json.loads(response)) == ["Ship"] and run.summary.counts["too_long"] == 1


def test_litellm_against_a_real_server():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    serve = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    with subprocess.Popen([*serve, "--dtype", "float32"]) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            model = [
                "model=server",
                f"model.name={SMALL_MODEL}",
                f"model.api_base=http://127.0.0.1:{port}/v1",
            ]
            run = harness.run(
                [*model, "model.max_tokens=60", "generator=direct", "generator.shots=3", "limit=1", "n=2"]
            )
        finally:
            server.kill()
    assert run.summary.complete and run.summary.usage.new.samples == 2 and run.summary.usage.new.tokens > 20
    assert run.scores["ship/col/em/f1"] > 0
