title: spacy-disfl
description: >-
  Converts corpora, then trains, evaluates and packages the disfluency component.
  docs/training.md is the guide.

vars:
  version: "0.1.0"
  gpu_id: -1
  seed: 0
  # How the second stage of training differs from the first.
  second: >-
    --paths.start training/first/model-last --run.steps 3900 --training.dropout 0.1
    --training.optimizer.learn_rate.rate 0.0002
    --corpora.train.sources.swda.weight 41 --corpora.train.sources.ami.weight 6
    --corpora.train.sources.questions.weight 2 --corpora.train.sources.gum.weight 1
    --corpora.train.sources.examples.weight 10 --corpora.train.sources.news.weight 7
    --corpora.train.sources.tatoeba.weight 6 --corpora.train.sources.wikipedia.weight 1
    --corpora.train.sources.web.weight 2 --corpora.train.sources.speech.weight 16
    --corpora.train.sources.hard.weight 8
  # How the fast model differs from the accurate one, and its second stage from its first.
  fast: >-
    --components.disfluency.model.name google/bert_uncased_L-2_H-128_A-2
    --components.disfluency.model.tokenizer_from sentence-transformers/all-MiniLM-L6-v2
    --components.disfluency.model.layers 3 --components.disfluency.model.shared_layers 3
    --components.disfluency.model.heads 4 --components.disfluency.model.pieces 16000
    --training.optimizer.learn_rate.rate 0.0015
  fast_second: >-
    --paths.start training/fast-first/model-last --run.steps 9000
    --corpora.train.sources.speech.path corpus/taught*.spacy
    --corpora.train.sources.swda.weight 30 --corpora.train.sources.ami.weight 3
    --corpora.train.sources.questions.weight 2 --corpora.train.sources.gum.weight 1
    --corpora.train.sources.examples.weight 6 --corpora.train.sources.news.weight 9
    --corpora.train.sources.tatoeba.weight 9 --corpora.train.sources.wikipedia.weight 1
    --corpora.train.sources.web.weight 2 --corpora.train.sources.speech.weight 29
    --corpora.train.sources.hard.weight 8
  speech: >-
    corpus/speech-ami.spacy corpus/speech-icsi.spacy corpus/speech-cabnc.spacy
    corpus/speech-scotus.spacy corpus/speech-earnings21.spacy corpus/speech-maptask.spacy
    corpus/speech-primock57.spacy corpus/speech-coraal.spacy
  fluent: >-
    corpus/news-train.spacy corpus/tatoeba-train.spacy corpus/wikipedia-train.spacy
    corpus/ewt-train.spacy
  dev: --speech corpus/swda-dev.spacy --speech corpus/ami-dev.spacy --fluent corpus/fluent-dev.spacy
  # The files that the `finetune` workflow reads. The defaults only show it working.
  marked: assets/quick/train.txt
  marked_dev: assets/quick/dev.txt
  unlabelled: assets/quick/unlabelled.txt
  lang: en
  # What each variant of the 2018 system may cost: small or full. See docs/paper.md.
  budget: small
  jobs: 2
  # What the `language` workflow trains. docs/languages.md gives the values for French.
  language: zh
  encoder: google-bert/bert-base-chinese
  pieces: 0
  max_lost: 1
  language_second: >-
    --run.steps 220 --run.rate 0.00002
    --corpora.train.sources.labelled.weight 58 --corpora.train.sources.speech.weight 12

directories: [corpus, training, metrics, packages]

env:
  data: DISFL_DATA

# With DISFL_DATA set every asset is `extra`, so `spacy project assets` downloads nothing.
assets:
  - dest: assets/downloads/swda/swda.zip
    url: https://github.com/cgpotts/swda/raw/3baa1fe49ebfa0fdb340eb6f69ee770836901cd9/swda.zip
    description: "Switchboard Dialog Act Corpus (CC BY-NC-SA 3.0)"
    extra: "${env.data}"
  - dest: assets/downloads/ami/ami.zip
    url: https://groups.inf.ed.ac.uk/ami/AMICorpusAnnotations/ami_public_manual_1.6.2.zip
    description: "AMI manual annotations 1.6.2 (CC BY 4.0)"
    extra: "${env.data}"
  - dest: assets/downloads/disfl-qa/train.json
    url: https://raw.githubusercontent.com/google-research-datasets/Disfl-QA/1f0c16171c77b3d3408be92c485f11b8998a9189/train.json
    description: "Disfl-QA, train (CC BY 4.0)"
    extra: "${env.data}"
  - dest: assets/downloads/disfl-qa/dev.json
    url: https://raw.githubusercontent.com/google-research-datasets/Disfl-QA/1f0c16171c77b3d3408be92c485f11b8998a9189/dev.json
    description: "Disfl-QA, dev (CC BY 4.0)"
    extra: "${env.data}"
  - dest: assets/downloads/disfl-qa/test.json
    url: https://raw.githubusercontent.com/google-research-datasets/Disfl-QA/1f0c16171c77b3d3408be92c485f11b8998a9189/test.json
    description: "Disfl-QA, test (CC BY 4.0)"
    extra: "${env.data}"
  - dest: assets/downloads/gum/gum.tar.gz
    url: https://codeload.github.com/amir-zeldes/gum/tar.gz/72ce5ac14978a324c2fd18d49484e65292cbe316
    description: "GUM 11 (annotations CC BY 4.0; some texts CC BY-NC-SA)"
    extra: "${env.data}"
  - dest: assets/downloads/opus-mt-testsets/testsets.tar.gz
    url: https://codeload.github.com/Helsinki-NLP/OPUS-MT-testsets/tar.gz/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180
    description: "WMT news (for research) and Tatoeba (CC BY 2.0 FR, packaged as CC BY-NC-SA 4.0)"
    extra: "${env.data}"
  - dest: assets/downloads/en-wikipedia/tune.tsv
    url: https://raw.githubusercontent.com/google-research-datasets/wiki-split/80f5bddf42d1a68201b7b107ee4b8d86d82e9fde/tune.tsv
    description: "WikiSplit, tune (CC BY-SA 4.0)"
    extra: "${env.data}"
  - dest: assets/downloads/en-wikipedia/validation.tsv
    url: https://raw.githubusercontent.com/google-research-datasets/wiki-split/80f5bddf42d1a68201b7b107ee4b8d86d82e9fde/validation.tsv
    description: "WikiSplit, validation (CC BY-SA 4.0)"
    extra: "${env.data}"
  - dest: assets/downloads/en-wikipedia/test.tsv
    url: https://raw.githubusercontent.com/google-research-datasets/wiki-split/80f5bddf42d1a68201b7b107ee4b8d86d82e9fde/test.tsv
    description: "WikiSplit, test (CC BY-SA 4.0)"
    extra: "${env.data}"
  - dest: assets/downloads/en-wikipedia/valid.txt
    url: https://raw.githubusercontent.com/pytorch/examples/77f55b912142e11fcfdf5b530231fb9c52f181e8/word_language_model/data/wikitext-2/valid.txt
    description: "WikiText-2, valid (CC BY-SA)"
    extra: "${env.data}"
  - dest: assets/downloads/en-wikipedia/test.txt
    url: https://raw.githubusercontent.com/pytorch/examples/77f55b912142e11fcfdf5b530231fb9c52f181e8/word_language_model/data/wikitext-2/test.txt
    description: "WikiText-2, test (CC BY-SA)"
    extra: "${env.data}"
  - dest: assets/downloads/en-ewt/ewt.tar.gz
    url: https://codeload.github.com/UniversalDependencies/UD_English-EWT/tar.gz/15d613d8447b3478787d4c278730a1e48a945efb
    description: "UD English EWT (CC BY-SA 4.0)"
    extra: "${env.data}"
  - dest: assets/downloads/icsi-mrda/mrda.tar.gz
    url: https://codeload.github.com/NathanDuran/MRDA-Corpus/tar.gz/58006b32d4e36ca518e365899924cd56035466a2
    description: "ICSI meetings (cited as CC BY 4.0)"
    extra: "${env.data}"
  - dest: assets/downloads/cabnc/cabnc.tar.gz
    url: https://codeload.github.com/saulalbert/CABNC/tar.gz/0a28a11e168e312d1b9ad406a3352f31c13b86a2
    description: "CABNC (CC BY 3.0)"
    extra: "${env.data}"
  - dest: assets/downloads/scotus/oyez.tar.gz
    url: https://codeload.github.com/walkerdb/supreme_court_transcripts/tar.gz/f8c155e23ed871118de6368bab02b0dcb7585eee
    description: "Supreme Court arguments from Oyez (CC BY-NC)"
    extra: "${env.data}"
  - dest: assets/downloads/maptask/maptask.tar.gz
    url: https://codeload.github.com/NathanDuran/Maptask-Corpus/tar.gz/7478ba45d1014090bef9fc8bb55705ec26e95ca3
    description: "HCRC Map Task (cited as CC BY 4.0)"
    extra: "${env.data}"
  - dest: assets/downloads/primock57/primock57.tar.gz
    url: https://codeload.github.com/babylonhealth/primock57/tar.gz/cd2ac707ad03cb4d2531f4ec6b90c659bf4357c5
    description: "PriMock57 (CC BY 4.0)"
    extra: "${env.data}"
  - dest: assets/downloads/rev-speech-datasets/rev.tar.gz
    url: https://codeload.github.com/revdotcom/speech-datasets/tar.gz/2f1a8f00bc2bd72e57a459c7ac8dae4041e3e078
    description: "Earnings-21 and Rev16 (CC BY-SA 4.0), multi-CORAAL (CC BY-NC-SA 4.0)"
    extra: "${env.data}"
  # For the workflows `sinica` and `language`: `spacy project assets --extra`.
  - dest: assets/downloads/zh-sinica/sinica_treebank.zip
    url: https://raw.githubusercontent.com/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28/packages/corpora/sinica_treebank.zip
    description: "Sinica Treebank sample (CC BY-NC-SA 2.5)"
    extra: true
  - dest: assets/downloads/zh-taiwan-transcripts/transcripts.tar.gz
    url: https://codeload.github.com/audreyt/transcript/tar.gz/1524a5d25dd6a05608062d9f86ae3b57f2be79da
    description: "Transcripts from archive.tw (CC0)"
    extra: true
  - dest: assets/downloads/zh-cs2w/cs2w.tar.gz
    url: https://codeload.github.com/guozishan/CS2W/tar.gz/be6e0519b433cfa9d8388b23308f1380716254fd
    description: "CS2W (CC BY-SA 4.0)"
    extra: true
  - dest: assets/downloads/zh-aishell4/aishell4.tar.gz
    url: https://codeload.github.com/felixfuyihui/AISHELL-4/tar.gz/bad82b77c3753df1b232c5c6491cd3e2f2e32d24
    description: "AISHELL-4's evaluation transcripts (cited as CC BY-SA 4.0)"
    extra: true
  - dest: assets/downloads/ud-chinese-gsdsimp/gsdsimp.tar.gz
    url: https://codeload.github.com/UniversalDependencies/UD_Chinese-GSDSimp/tar.gz/eb3aed31ebb170897405ee5cd1db83a1a0b11864
    description: "UD Chinese GSDSimp (CC BY-SA 4.0)"
    extra: true
  - dest: assets/downloads/ud-chinese-hk/hk.tar.gz
    url: https://codeload.github.com/UniversalDependencies/UD_Chinese-HK/tar.gz/77ecd3ca188a59e53385f9fffd13219952187d03
    description: "UD Chinese HK (CC BY-SA 4.0)"
    extra: true
  - dest: assets/downloads/ud-french-rhapsodie/rhapsodie.tar.gz
    url: https://codeload.github.com/UniversalDependencies/UD_French-Rhapsodie/tar.gz/e638b8136977e5ddd9c49ac0b99cc56b7216db33
    description: "UD French Rhapsodie (CC BY-SA 4.0)"
    extra: true
  - dest: assets/downloads/ud-french-parisstories/parisstories.tar.gz
    url: https://codeload.github.com/UniversalDependencies/UD_French-ParisStories/tar.gz/c549ab63a3ac2af92ad9e87fff2b4f45742f2d42
    description: "UD French ParisStories (CC BY-SA 4.0)"
    extra: true
  - dest: assets/downloads/ud-french-gsd/gsd.tar.gz
    url: https://codeload.github.com/UniversalDependencies/UD_French-GSD/tar.gz/830e2782304af08b3cc1c9250475343e04274d81
    description: "UD French GSD (CC BY-SA 4.0)"
    extra: true

workflows:
  all:
    [convert, train, train-fast, self-label, self-train, finish, evaluate, package]
  bundled:
    [convert, train, train-fast, self-label, self-train, finish, distil, evaluate, bundle]
  quick: [quick-convert, quick-train, quick-evaluate, quick-package]
  finetune: [convert-examples, finetune-convert, finetune-train, finetune-evaluate]
  paper: [paper-convert, paper-tables]
  parser: [swda-trees, parser-train, parser-evaluate]
  swda: [swda-trees, swda-cotrain]
  sinica: [sinica-trees, sinica-cotrain]
  joined: [joined-convert, joined-rerank, joined-cotrain]
  language: [language-convert, language-train, language-evaluate]
  quick-parser: [quick-trees, quick-cotrain]

commands:
  - name: convert
    help: Convert the corpora to DocBin files in corpus/
    script:
      - python -m spacy_disfl.corpora
    deps:
      - assets/examples
      - spacy_disfl/corpora
    outputs:
      - corpus/swda-train.spacy
      - corpus/rev16.jsonl
  - name: convert-examples
    help: Convert the marked lines in assets/examples, which need no download
    script:
      - python -m spacy_disfl.corpora examples
    deps:
      - assets/examples
    outputs:
      - corpus/examples-train.spacy
      - corpus/examples-dev.spacy

  - name: train
    help: Train on labels, fluent text and synthetic disfluencies; resumes if interrupted
    script:
      - >-
        python -m spacy_disfl.workflow train configs/accurate.cfg training/first
        --gpu-id ${vars.gpu_id} --system.seed ${vars.seed}
    deps: [configs/accurate.cfg, corpus/swda-train.spacy, corpus/examples-train.spacy]
    outputs: [training/first/model-last]
  - name: train-fast
    help: The same for the fast model, which then sifts all the fluent text for hard lines
    script:
      - >-
        python -m spacy_disfl.workflow train configs/accurate.cfg training/fast-first
        ${vars.fast} --run.steps 3500 --gpu-id ${vars.gpu_id} --system.seed ${vars.seed}
      - >-
        python -m spacy_disfl.workflow mine training/fast-first/model-last corpus/hard-fast.spacy
        ${vars.fluent} --words 3000000
    deps: [configs/accurate.cfg, corpus/swda-train.spacy, corpus/examples-train.spacy]
    outputs: [training/fast-first/model-last, corpus/hard-fast.spacy]
  - name: self-label
    help: Have the first model label speech, and find the fluent lines that tempt it
    script:
      - python -m spacy_disfl.workflow finish training/first/model-last training/teacher ${vars.dev}
      - >-
        python -m spacy_disfl.workflow label training/teacher corpus/self-labelled.spacy
        ${vars.speech} --words 150000
      - python -m spacy_disfl.workflow mine training/teacher corpus/hard.spacy corpus/hard-fast.spacy
    deps: [training/first/model-last, corpus/hard-fast.spacy]
    outputs: [corpus/self-labelled.spacy, corpus/hard.spacy]
  - name: self-train
    help: Train further, with those corpora added; resumes if interrupted
    script:
      - >-
        python -m spacy_disfl.workflow train configs/accurate.cfg training/second
        ${vars.second} --gpu-id ${vars.gpu_id} --system.seed 1${vars.seed}
    deps: [configs/accurate.cfg, corpus/self-labelled.spacy, corpus/hard.spacy]
    outputs: [training/second/model-last]
  - name: finish
    help: Convert to 8 bits, and choose the temperature, threshold and caution on dev
    script:
      # Half of what we allow ourselves, since other text will differ from dev.
      - >-
        python -m spacy_disfl.workflow finish training/second/model-last training/accurate
        ${vars.dev} --max-lost 0.5
    deps: [training/second/model-last]
    outputs: [training/accurate]
  - name: distil
    help: Train the fast model further, on speech that the accurate one labels, and finish it
    script:
      - >-
        python -m spacy_disfl.workflow label training/accurate corpus/taught.spacy
        ${vars.speech} --words 400000
      - >-
        python -m spacy_disfl.workflow train configs/accurate.cfg training/fast-second
        ${vars.fast} ${vars.fast_second} --gpu-id ${vars.gpu_id} --system.seed 1${vars.seed}
      - >-
        python -m spacy_disfl.workflow finish training/fast-second/model-last training/fast
        ${vars.dev} --max-lost 1
    deps: [training/accurate, training/fast-first/model-last]
    outputs: [training/fast]
  - name: evaluate
    help: Score the finished model on the test sets
    script:
      - >-
        python -m spacy evaluate training/accurate corpus/swda-test.spacy
        --spans-key disfluency --output metrics/spacy.json --gpu-id ${vars.gpu_id}
      - >-
        python -m spacy_disfl evaluate --model training/accurate -o metrics/accurate.json
        corpus/swda-test.spacy corpus/ami-test.spacy corpus/rev16.jsonl
    deps: [training/accurate]
    outputs: [metrics/spacy.json, metrics/accurate.json]
  - name: package
    help: Build the finished model as a pipeline that pip can install
    script:
      - >-
        python -m spacy package training/accurate packages
        --name disfluency --version ${vars.version} --build wheel --force
    deps: [training/accurate]
    outputs: ["packages/en_disfluency-${vars.version}"]
  - name: bundle
    help: Make the finished models those of this checkout
    script:
      - python -m spacy_disfl.workflow bundle training/accurate accurate
      - python -m spacy_disfl.workflow bundle training/fast fast
    deps: [training/accurate, training/fast]
  - name: ingredients
    help: Measure what each ingredient of the recipe adds, in short runs; resumes
    script:
      - python benchmarks/ingredients.py
    deps: [corpus/swda-train.spacy]
    no_skip: true

  - name: paper-convert
    help: Convert Switchboard and the news as the 2018 paper has them
    script:
      - python -m spacy_disfl.corpora swda fluent
      - python -m spacy_disfl.workflow.paper convert
    outputs: [corpus/paper]
  - name: paper-tables
    help: Train the variants of the 2018 system, and write its tables and a plot; resumes
    script:
      - >-
        python -m spacy_disfl.workflow.paper run
        --budget ${vars.budget} --jobs ${vars.jobs} --gpu-id ${vars.gpu_id}
    deps: [configs/paper.cfg, corpus/paper]
    outputs: ["metrics/paper-${vars.budget}.md"]

  - name: swda-trees
    help: Convert a seed of Switchboard's trees, its held-out trees and its unlabelled rest
    script:
      - python -m spacy_disfl.parsing swda
    outputs: [corpus/trees/swda-train.spacy, corpus/trees/swda-unlabelled.txt]
  - name: sinica-trees
    help: Convert the Sinica trees, and segment the Taiwan transcripts
    script:
      - python -m spacy_disfl.parsing sinica
    outputs: [corpus/trees/sinica-train.spacy, corpus/trees/sinica-unlabelled.txt]
  - name: parser-train
    help: Train a PCFG parser on the Switchboard seed
    script:
      - >-
        python -m spacy_disfl.workflow.parser corpus/trees/swda-train.spacy training/parser
        --seed ${vars.seed}
    deps: [corpus/trees/swda-train.spacy]
    outputs: [training/parser]
  - name: parser-evaluate
    help: Score its brackets
    script:
      - >-
        python -m spacy evaluate training/parser corpus/trees/swda-test.spacy
        --spans-key brackets --output metrics/parser.json
    deps: [training/parser]
    outputs: [metrics/parser.json]
  - name: swda-cotrain
    help: Rerank and co-train two parsers of English speech; resumes
    script:
      - >-
        python -m spacy_disfl.workflow.cotraining configs/cotraining.cfg training/swda
        --spans.pretrained sentence-transformers/all-MiniLM-L6-v2
        --jobs ${vars.jobs} --cotraining.seed ${vars.seed}
    deps: [configs/cotraining.cfg, corpus/trees/swda-train.spacy]
    outputs: [training/swda/results.md, training/swda/model-best]
  - name: sinica-cotrain
    help: The same for Mandarin; resumes
    script:
      - >-
        python -m spacy_disfl.workflow.cotraining configs/cotraining.cfg training/sinica
        --nlp.lang zh --paths.corpus corpus/trees/sinica --paths.heads corpus/trees/sinica-heads.txt
        --spans.pretrained sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
        --jobs ${vars.jobs} --cotraining.seed ${vars.seed}
    deps: [configs/cotraining.cfg, corpus/trees/sinica-train.spacy]
    outputs: [training/sinica/results.md, training/sinica/model-best]

  - name: joined-convert
    help: Convert Switchboard alone
    script:
      - python -m spacy_disfl.corpora swda
    outputs: [corpus/swda-train.spacy]
  - name: joined-rerank
    help: Measure what reranking adds to the bundled taggers; resumes
    script:
      - >-
        python -m spacy_disfl.workflow.joined bundled corpus/swda-train.spacy corpus/swda-dev.spacy
        training/joined/bundled metrics/joined-bundled.md
    deps: [corpus/swda-train.spacy]
    outputs: [metrics/joined-bundled.md]
  - name: joined-cotrain
    help: Measure the regimes on two taggers that have few labels; resumes
    script:
      - >-
        python -m spacy_disfl.workflow.joined cotrain corpus/swda-train.spacy corpus/swda-dev.spacy
        training/joined/seeded metrics/joined-seeded.md
    deps: [corpus/swda-train.spacy]
    outputs: [metrics/joined-seeded.md]

  - name: language-convert
    help: Convert a language's labelled speech, fluent text and unlabelled speech
    script:
      - python -m spacy_disfl.corpora ${vars.language}
    outputs: ["corpus/${vars.language}/labelled-train.spacy"]
  - name: language-train
    help: Train on them, label the speech, train further and finish; resumes
    script:
      - >-
        python -m spacy_disfl.workflow train configs/language.cfg training/${vars.language}-first
        --nlp.lang ${vars.language} --paths.corpus corpus/${vars.language}
        --paths.encoder ${vars.encoder} --run.pieces ${vars.pieces}
        --gpu-id ${vars.gpu_id} --system.seed ${vars.seed}
      - >-
        python -m spacy_disfl.workflow label training/${vars.language}-first/model-last
        corpus/${vars.language}/self-labelled.spacy corpus/${vars.language}/speech-train.spacy
        --words 40000
      - >-
        python -m spacy_disfl.workflow train configs/language.cfg training/${vars.language}-second
        --nlp.lang ${vars.language} --paths.corpus corpus/${vars.language}
        --paths.encoder ${vars.encoder} --paths.start training/${vars.language}-first/model-last
        ${vars.language_second} --run.pieces ${vars.pieces}
        --gpu-id ${vars.gpu_id} --system.seed 1${vars.seed}
      - >-
        python -m spacy_disfl.workflow finish training/${vars.language}-second/model-last
        training/${vars.language} --speech corpus/${vars.language}/labelled-dev.spacy
        --fluent corpus/${vars.language}/fluent-dev.spacy --max-lost ${vars.max_lost}
    deps: [configs/language.cfg, "corpus/${vars.language}/labelled-train.spacy"]
    outputs: ["training/${vars.language}"]
  - name: language-evaluate
    help: Score the model on test speech and fluent text
    script:
      - >-
        python -m spacy_disfl evaluate --model training/${vars.language}
        corpus/${vars.language}/labelled-test.spacy corpus/${vars.language}/fluent-test.spacy
        -o metrics/${vars.language}.json
    deps: ["training/${vars.language}"]
    outputs: ["metrics/${vars.language}.json"]

  - name: quick-trees
    help: Convert the toy treebank in assets/quick
    script:
      - python -m spacy_disfl convert penn assets/quick/trees-train.txt -o corpus/quick-trees/train.spacy
      - python -m spacy_disfl convert penn assets/quick/trees-dev.txt -o corpus/quick-trees/dev.spacy
    deps: [assets/quick]
    outputs: [corpus/quick-trees]
  - name: quick-cotrain
    help: Run every regime on it, in about a minute
    script:
      - python -m spacy_disfl.workflow.cotraining configs/cotraining-quick.cfg training/quick-parser --jobs 1
    deps: [configs/cotraining-quick.cfg, corpus/quick-trees]
    outputs: [training/quick-parser/model-best]

  - name: quick-convert
    help: Convert the few lines in assets/quick
    script:
      - python -m spacy_disfl convert markup assets/quick/train.txt -o corpus/quick/train.spacy
      - python -m spacy_disfl convert markup assets/quick/dev.txt -o corpus/quick/dev.spacy
      - python -m spacy_disfl convert text assets/quick/unlabelled.txt -o corpus/quick/text.spacy
    deps: [assets/quick]
    outputs: [corpus/quick]
  - name: quick-train
    help: Train a small Transformer on them for a few seconds
    script:
      - >-
        python -m spacy_disfl.workflow train configs/small.cfg training/quick/run
        --paths.train corpus/quick/train.spacy --paths.dev corpus/quick/dev.spacy
        --paths.unlabelled corpus/quick/text.spacy --run.steps 100 --training.eval_frequency 50
        --training.batcher.size 400 --gpu-id ${vars.gpu_id} --system.seed ${vars.seed}
      - >-
        python -m spacy_disfl.workflow finish training/quick/run/model-last training/quick/model
        --speech corpus/quick/dev.spacy
    deps: [configs/small.cfg, corpus/quick]
    outputs: [training/quick/model]
  - name: quick-evaluate
    help: Score it
    script:
      - >-
        python -m spacy evaluate training/quick/model corpus/quick/dev.spacy
        --spans-key disfluency --output metrics/quick.json
    deps: [training/quick/model]
    outputs: [metrics/quick.json]
  - name: quick-package
    help: Package it
    script:
      - >-
        python -m spacy package training/quick/model packages
        --name disfluency_quick --version ${vars.version} --build wheel --force
    deps: [training/quick/model]
    outputs: ["packages/en_disfluency_quick-${vars.version}"]

  - name: finetune-convert
    help: Convert your marked lines and your other text
    script:
      - python -m spacy_disfl convert markup '${vars.marked}' -o corpus/own/train.spacy --lang ${vars.lang}
      - python -m spacy_disfl convert markup '${vars.marked_dev}' -o corpus/own/dev.spacy --lang ${vars.lang}
      - python -m spacy_disfl convert text '${vars.unlabelled}' -o corpus/own/text.spacy --lang ${vars.lang}
    no_skip: true  # Variables in a list of deps would be joined into one path.
    outputs: [corpus/own/train.spacy, corpus/own/dev.spacy, corpus/own/text.spacy]
  - name: finetune-train
    help: Train the bundled model on your lines, label your text with it, and train on both
    script:
      - >-
        python -m spacy_disfl.workflow train configs/finetune.cfg training/own-first
        --corpora.train.sources.speech.weight 0
        --nlp.lang ${vars.lang} --gpu-id ${vars.gpu_id} --system.seed ${vars.seed}
      - >-
        python -m spacy_disfl.workflow label training/own-first/model-best
        corpus/own/self-labelled.spacy corpus/own/text.spacy --words 100000
      - >-
        python -m spacy_disfl.workflow train configs/finetune.cfg training/own-second
        --paths.start training/own-first/model-best
        --nlp.lang ${vars.lang} --gpu-id ${vars.gpu_id} --system.seed ${vars.seed}
      - >-
        python -m spacy_disfl.workflow finish training/own-second/model-best training/own
        --speech corpus/own/dev.spacy
    deps:
      [configs/finetune.cfg, corpus/own/train.spacy, corpus/own/dev.spacy, corpus/own/text.spacy]
    outputs: [training/own]
  - name: finetune-evaluate
    help: Score the bundled model, then yours, on your held-out lines
    script:
      - python -m spacy_disfl evaluate corpus/own/dev.spacy
      - python -m spacy_disfl evaluate corpus/own/dev.spacy --model training/own
    deps: [training/own]
    no_skip: true
