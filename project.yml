title: "Nested named entity recognition"
description: >-
  Convert annotations, train `nested_boundary_ner`, evaluate it and show its predictions.
  Override a variable after the folder, as in `spacy project run all . --vars.gpu_id 0`.

vars:
  # Names the folders under corpus/, training/ and metrics/, and the model's package.
  name: demo
  lang: en
  config: configs/default.cfg
  gpu_id: -1
  seed: 0
  # Files or folders, in any format that `spacy-nested convert` reads.
  train: assets/demo/train.jsonl
  dev: assets/demo/dev.jsonl
  test: assets/demo/test.jsonl
  # Raw text to show predictions for, one sentence a line.
  sentences: assets/sentences/demo.txt
  # For genia, germeval and litbank: a local folder or a mirror, in place of the download.
  source: ""
  version: 0.1.0
  # For tables: the one to reproduce, and a folder with a subfolder for each corpus.
  table: all
  corpora: ""
  # For ready-made: the model to rebuild. For both: a folder of raw text, in place of the download.
  model: all
  raw_text: ""

directories: [corpus, training, metrics, packages]

# `spacy project assets --extra` downloads the corpora. Their commands below use what it left, or
# else download it themselves, and stop at a wrong checksum, which spaCy only reports.
assets:
  - dest: assets/demo/train.jsonl
    description: "Model-labelled demonstration data"
  - dest: assets/demo/dev.jsonl
    description: "Model-labelled demonstration data"
  - dest: assets/demo/test.jsonl
    description: "Model-labelled demonstration data"
  - dest: downloads/genia/assets/genia.train.iob2
    description: "GENIA, in Zheng et al.'s split"
    url: https://raw.githubusercontent.com/thecharm/boundary-aware-nested-ner/7e87e1cb282a4441f1136c8eac5de5aedad60138/Our_boundary-aware_model/data/genia/genia.train.iob2
    extra: true
  - dest: downloads/genia/assets/genia.dev.iob2
    url: https://raw.githubusercontent.com/thecharm/boundary-aware-nested-ner/7e87e1cb282a4441f1136c8eac5de5aedad60138/Our_boundary-aware_model/data/genia/genia.dev.iob2
    checksum: 723997f3b3ba166ca60f0be014da12c1
    extra: true
  - dest: downloads/genia/assets/genia.test.iob2
    url: https://raw.githubusercontent.com/thecharm/boundary-aware-nested-ner/7e87e1cb282a4441f1136c8eac5de5aedad60138/Our_boundary-aware_model/data/genia/genia.test.iob2
    checksum: 56d92b09115e7fb33838b2ccfd7bf264
    extra: true
  - dest: downloads/germeval/assets/GermEval2014.zip
    description: "GermEval 2014, as Zheng et al. prepared it"
    url: https://raw.githubusercontent.com/thecharm/boundary-aware-nested-ner/7e87e1cb282a4441f1136c8eac5de5aedad60138/GermEval2014.zip
    extra: true
  - dest: downloads/litbank/assets/3e50db0ffc033d7ccbb94f4d88f6b99210328ed8.zip
    description: "LitBank"
    url: https://codeload.github.com/dbamman/litbank/zip/3e50db0ffc033d7ccbb94f4d88f6b99210328ed8
    extra: true

workflows:
  all: [convert, train, tune, evaluate, show]

commands:
  - name: convert
    help: "Convert the annotations to spaCy's binary format"
    no_skip: true
    script:
      - >-
        python -m scripts.convert_splits "${vars.train}" "${vars.dev}" "${vars.test}"
        "corpus/${vars.name}" --lang ${vars.lang}

  - name: train
    help: "Train a pipeline"
    script:
      - >-
        python -m spacy train "${vars.config}" --output "training/${vars.name}"
        --paths.train "corpus/${vars.name}/train.spacy" --paths.dev "corpus/${vars.name}/dev.spacy"
        --nlp.lang ${vars.lang} --system.seed ${vars.seed} --gpu-id=${vars.gpu_id}
    deps: ["${vars.config}", "corpus/${vars.name}/train.spacy", "corpus/${vars.name}/dev.spacy"]
    # Not the whole folder, which `tune` changes.
    outputs: ["training/${vars.name}/model-best/nested_boundary_ner/model"]

  - name: tune
    help: "Choose the threshold on the dev data, and store it in the pipeline"
    no_skip: true
    script:
      - >-
        python -m spacy_nested_boundary tune "training/${vars.name}/model-best"
        "corpus/${vars.name}/dev.spacy" --gpu-id=${vars.gpu_id}
    deps: ["training/${vars.name}/model-best", "corpus/${vars.name}/dev.spacy"]

  - name: evaluate
    help: "Score the pipeline on the test data, and write a report"
    no_skip: true
    script:
      - >-
        python -m spacy_nested_boundary evaluate "training/${vars.name}/model-best"
        "corpus/${vars.name}/test.spacy" --output "metrics/${vars.name}.json"
        --report "metrics/${vars.name}.html" --gpu-id=${vars.gpu_id}
    deps: ["training/${vars.name}/model-best", "corpus/${vars.name}/test.spacy"]

  - name: show
    help: "Show nested predictions for a few raw sentences"
    no_skip: true
    script:
      - >-
        python -m spacy_nested_boundary predict "training/${vars.name}/model-best"
        "${vars.sentences}" --to brackets --gpu-id=${vars.gpu_id}
    deps: ["training/${vars.name}/model-best", "${vars.sentences}"]

  - name: package
    help: "Build an installable wheel of the pipeline, with its dev scores in the meta"
    no_skip: true
    script:
      - >-
        python -m spacy package "training/${vars.name}/model-best" packages
        --name "nested_${vars.name}" --version ${vars.version} --build wheel --force
    deps: ["training/${vars.name}/model-best"]

  - name: genia
    help: "Fetch GENIA, then run the whole workflow on it"
    no_skip: true
    script:
      - python -m scripts.fetch_corpus genia downloads/genia --source "${vars.source}"
      - >-
        python -m spacy project run all . --vars.name genia --vars.lang en
        --vars.train downloads/genia/train --vars.dev downloads/genia/dev
        --vars.test downloads/genia/test --vars.sentences assets/sentences/genia.txt
        --vars.config "${vars.config}" --vars.gpu_id=${vars.gpu_id} --vars.seed ${vars.seed}

  - name: germeval
    help: "Fetch GermEval 2014, then run the whole workflow on it"
    no_skip: true
    script:
      - python -m scripts.fetch_corpus germeval downloads/germeval --source "${vars.source}"
      - >-
        python -m spacy project run all . --vars.name germeval --vars.lang de
        --vars.train downloads/germeval/train --vars.dev downloads/germeval/dev
        --vars.test downloads/germeval/test --vars.sentences assets/sentences/germeval.txt
        --vars.config "${vars.config}" --vars.gpu_id=${vars.gpu_id} --vars.seed ${vars.seed}

  - name: litbank
    help: "Fetch LitBank, then run the whole workflow on it"
    no_skip: true
    script:
      - python -m scripts.fetch_corpus litbank downloads/litbank --source "${vars.source}"
      - >-
        python -m spacy project run all . --vars.name litbank --vars.lang en
        --vars.train downloads/litbank/train --vars.dev downloads/litbank/dev
        --vars.test downloads/litbank/test --vars.sentences assets/sentences/litbank.txt
        --vars.config "${vars.config}" --vars.gpu_id=${vars.gpu_id} --vars.seed ${vars.seed}

  - name: tables
    help: "Train what a table in the docs needs, and print it"
    no_skip: true
    script:
      - >-
        python -m benchmarks.tables ${vars.table} --corpora "${vars.corpora}"
        --raw-text "${vars.raw_text}" --gpu-id=${vars.gpu_id}

  - name: ready-made
    help: "Rebuild a ready-made model from its public sources"
    no_skip: true
    script:
      - >-
        python -m scripts.build_ready_made ${vars.model} --corpora "${vars.corpora}"
        --raw-text "${vars.raw_text}" --gpu-id=${vars.gpu_id}
