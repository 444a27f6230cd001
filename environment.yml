name: ballvision
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pytorch-cpu>=2.9
  - torchvision=*=cpu*
  - pip=24.0 # later ones refuse Catalyst's metadata
  - setuptools # Catalyst imports distutils
  - pip:
      - catalyst==22.4
      - --editable .[train,data,notebooks]
