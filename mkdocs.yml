site_name: casewright
strict: true
use_directory_urls: false
exclude_docs: |
  *.py
  __pycache__/
  contents/
hooks: [docs/site_hooks.py]
theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy, search.highlight]
plugins: [search]
markdown_extensions:
  - toc: {permalink: true}
  - pymdownx.superfences:
      custom_fences:
        - {name: mermaid, class: mermaid}
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - README.md
  - concepts.md
  - Tutorials: [bring-your-own-cases.md, integration.md, your-own-agent.md, your-own-pack.md]
  - How-tos:
      - importing.md
      - cases.md
      - console.md
      - approvals.md
      - mail.md
      - support-desk.md
      - agents.md
      - teams.md
      - your-own-tools.md
      - evaluation.md
      - deployment.md
      - operating.md
      - audit.md
  - Reference:
      - claims-desk.md
      - files.md
      - reference/claims.md
      - reference/formats.md
      - reference/handling.md
      - api.md
      - reference/client.md
      - reference/runs-and-effects.md
      - reference/mail-and-tickets.md
      - commands.md
      - http.md
      - settings.md
      - messages.md
      - reference/models.md
      - reference/teams.md
      - reference/evaluation.md
      - reference/python.md
  - Reference for operators:
      - reference/local-stack.md
      - reference/metrics.md
      - reference/traces.md
      - reference/audit-and-erasure.md
  - Design:
      - architecture.md
      - guarantees.md
      - measurements.md
      - Decision records: [decisions/claims.md, decisions/claims-auto.md, decisions/support.md]
