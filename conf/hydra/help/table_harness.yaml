defaults:
  - default
  - _self_

template: |
  table-harness turns text into tables with LLMs, and measures how well that works.

  usage: python -m harness [-m] [GROUP=OPTION] [KEY=VALUE] ...
         python -m harness extract|review|compare|tune|calibrate|train|export|bundle|rebuild|dashboard --help

  Groups:
  $APP_CONFIG_GROUPS
  Plain keys: n, draws, limit, seed, store, budget, dry_run, shard, workers, adaptive, export
  Add --cfg job to any command to see all its settings.

  Recipes:
    The demo, on a small local model
      python -m harness generator=mm_u selector=mbr utility.beta=0.25
    Compare selectors; each sample is paid for once
      python -m harness -m selector=first,map,majority,mbr,consensus n=1,4,8
    What would a benchmark cost?
      python -m harness dataset=rotowire model=openai dry_run=true
    Score recorded responses
      python -m harness dataset=rotowire dataset.path=DIR generator=replay generator.path=FILE
    Fine-tune a small model
      python -m harness train dataset=e2e limit=4000 train.epochs=1 --output MODEL_DIR
    Your documents to a workbook
      python -m harness extract reports --schema columns.yaml --output job model=openai
    Check and correct it in the browser
      python -m harness review job
