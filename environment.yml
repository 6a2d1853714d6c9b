# All that builds Tumult, for users without root. docs/building.md has the commands.
name: tumult
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - make
  - python =3.14  # a newer one may have no h5py on PyPI yet
  - pip
  - hdf5 >=1.12.1
  - blosc-hdf5-plugin  # for opacplot2's tables
  - zlib
  - fmt >=9
  - cli11 >=2
  - gtest
  - openmpi  # on a cluster, leave this out and load the site's own MPI
