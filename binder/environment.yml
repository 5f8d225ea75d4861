# Binder builds from this file. It also serves wherever cvxopt has no wheel: see docs/install.md.
name: splinelab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - anywidget=0.11.0
  - cvxopt=1.3.3
  - hatchling=1.32.4
  - ipykernel=7.4.0
  - ipython=9.17.1
  - ipywidgets=8.1.9
  - jupyterlab=4.6.4
  - matplotlib-base=3.11.2
  - nbval=0.11.0
  - numpy=2.5.4
  - pandas=3.0.6
  - pillow=12.3.0
  - pip
  - pytest=9.1.1
  - pytorch-cpu=2.13.0
  - scipy=1.18.1
  - tqdm=4.70.1
