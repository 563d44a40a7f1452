# `mkdocs build` writes the manual to build/site, and `mkdocs serve` previews it.
site_name: pcfgc
site_description: A compiler for weighted context-free grammars, with fast, exact parsers
site_dir: build/site
use_directory_urls: false  # so that the site also opens from a disk
strict: true

nav:
  - index.md
  - tutorial.md
  - How-to guides:
      - how-to/parsing.md
      - how-to/calculator.md
      - how-to/slots.md
      - how-to/viewing.md
      - how-to/editors.md
      - how-to/testing.md
      - how-to/inspecting.md
      - how-to/treebanks.md
      - how-to/models.md
      - how-to/neural-parser.md
      - how-to/training.md
      - how-to/discovery.md
      - how-to/gradients.md
      - how-to/language-models.md
      - how-to/correcting.md
      - how-to/english.md
      - how-to/corpora.md
      - how-to/constraining.md
      - how-to/plugins.md
  - Reference:
      - reference/dsl.md
      - reference/text.md
      - reference/formats.md
      - reference/rule-a-line.md
      - reference/notations.md
      - reference/diagnostics.md
      - reference/passes.md
      - reference/backends.md
      - reference/limits.md
      - reference/python.md
      - Generated from docstrings:
          - reference/api/pcfgc.md
          - reference/api/plugin.md
          - reference/api/testing.md
  - Explanation:
      - explanation/architecture.md
      - explanation/earley-by-hand.md
      - explanation/benchmarks.md

not_in_nav: /source/
exclude_docs: |
  *.py
  __pycache__/
hooks: [docs/site_hooks.py]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # fetch nothing from other sites
  features: [content.code.copy, navigation.sections, navigation.footer]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            filters: ["!^_"]
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_if_no_docstring: true  # so that fields show, with their types
            show_labels: false
            show_root_heading: true
            show_root_full_path: false
            show_signature_annotations: true
            show_source: false
            show_symbol_type_heading: true
