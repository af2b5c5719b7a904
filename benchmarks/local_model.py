"""The local model against transformers' `generate`, with the same model, type, prompts and sampling."""

from benchmarks.pools import DATA
from benchmarks.timing import report, timed
from harness.datasets.lines import LineDataset
from harness.models.local import LocalModel
from harness.sampling.loop import run_to_end
from strategies.generators.single_call import Direct
from strategies.task import Brief

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
MAX_TOKENS = 64


def local():
    import torch
    import transformers

    dataset = LineDataset(
        path=str(DATA / "e2e"), kind="record", description="The text describes a restaurant."
    )
    shots = dataset.shots(3, 0)
    prompts = [
        Direct().prompt(Brief(example, dataset.task, shots)) for example in list(dataset.read("test"))[::2500]
    ]
    model = LocalModel(name=MODEL, max_tokens=MAX_TOKENS, max_n=32, logprobs=True)
    model.connect()
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    plain = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    torch.manual_seed(0)

    def generate(prompt, n):
        inputs = tokenizer.apply_chat_template(
            prompt.messages, add_generation_prompt=True, return_tensors="pt"
        )
        sampling = {"do_sample": True, "temperature": 1.0, "top_k": 40, "top_p": 0.95}
        return plain.generate(**inputs, **sampling, max_new_tokens=MAX_TOKENS, num_return_sequences=n)

    for n in (8, 32):
        ours = timed(lambda n=n: [run_to_end(model.complete(prompt, 0, n)) for prompt in prompts])[0]
        theirs = timed(lambda n=n: [generate(prompt, n) for prompt in prompts])[0]
        detail = f"{ours:.0f} against {theirs:.0f} s for {len(prompts)} E2E texts"
        report(f"Local model, n={n}", f"{theirs / ours:.1f}× `generate`", "≥ 2×", detail)
