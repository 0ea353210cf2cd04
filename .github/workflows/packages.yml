# Builds the packages for a tag, and tries them on the oldest Ubuntu that they are for and on the newest.
name: Packages
on:
  push:
    tags: ['v*']
  workflow_dispatch:
permissions:
  contents: read
jobs:
  build:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v5
      - run: scripts/package
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist/
          compression-level: 0
  try:
    needs: build
    strategy:
      matrix:
        system: [ubuntu-22.04, ubuntu-latest]
        package: ['dist/*.whl', 'dist/*.tar.gz']
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: packages
          path: dist
      - uses: actions/setup-python@v6
        with:
          python-version: '3.10'
      - uses: ./
        with:
          package: ${{ matrix.package }}
      - run: lanewise doctor
      - run: lanewise check examples/total.comp -D FIXED -b numbers=iota:256 -b total=zeros:1
