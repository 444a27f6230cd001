name: ballvision
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pytorch-cpu>=2.9
  - pip
  - pip:
      - --editable .[train,data,notebooks]
