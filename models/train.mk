# One seeded target for each model. Each model's README gives the data, the time and the figures.
DATA ?= $(ASSAY_SHARED)/data
WORK := $(TOOLS)/work/attack
TRAIN_PYTHON := $(TOOLS)/train/bin/python

.PHONY: model-syntax model-context model-attack model-attack-encoder model-attack-paper tables

model-syntax:
	go run ./models/syntax/train $(DATA) models/syntax/syntax.model

model-context:
	go run ./models/iace/train $(FLAGS) $(DATA) models/iace/iace.model

model-attack model-attack-paper: export ASSAY_DEEP := $(TOOLS)/deep

model-attack: deep
	go run ./models/attack/train $(FLAGS) -encoder models/deep/attack-encoder.model $(DATA) models/attack/attack.model

# The heads must be fitted again afterwards, with model-attack.
model-attack-encoder: $(TOOLS)/train/bin/torchrun
	mkdir -p $(WORK)
	go run ./models/attack/train -dump $(WORK) $(DATA)
	$(TRAIN_PYTHON) models/attack/train/encoder.py attack $(WORK)
	$(TRAIN_PYTHON) models/attack/train/encoder.py reports $(WORK)
	$(TRAIN_PYTHON) models/encoder/export.py $(WORK)/reports $(WORK)
	go run ./models/attack/train -pack $(WORK) models/deep/attack-encoder.model

# The paper's setting, from the first stage of model-attack-encoder. It prints figures and ships nothing.
model-attack-paper: deep
	$(TRAIN_PYTHON) models/encoder/export.py $(WORK)/attack $(WORK)
	go run ./models/attack/train -pack $(WORK) $(WORK)/paper-encoder.model
	go run ./models/attack/train -paper -test -encoder $(WORK)/paper-encoder.model $(DATA) $(WORK)/paper.model

tables:
	go run ./models/known/derive $(DATA)/reports/lists/misp > $(TOOLS)/hosts.tsv
	go run ./models/attack/names/derive $(DATA) models/deep/attack-encoder.model > $(TOOLS)/names.tsv
	mv $(TOOLS)/hosts.tsv models/known/
	mv $(TOOLS)/names.tsv models/attack/names/

$(TOOLS)/train/bin/torchrun:
	python3 -m venv $(TOOLS)/train
	$(TOOLS)/train/bin/pip install --quiet --disable-pip-version-check \
		torch==2.16.0 transformers==5.27.1 sentence-transformers==6.3.0 onnx==1.24.0 onnxruntime==1.32.0
