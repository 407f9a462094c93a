title: Formats of tables and files
introduction: |
  Look up what casewright accepts in a table, what it reads of each kind of file, and the limits here.
  [Tables and files](../files.md) is the introduction.
sections:
  Tables:
    - casewright_intake.tables
    - casewright_intake.text
    - casewright_intake.table_parsing.headers
    - casewright_intake.table_parsing.body
    - casewright_intake.tables._cut_off
    - casewright_intake.yaml_files
  Values in tables:
    - casewright_intake.table_parsing.cells
    - casewright_intake.numbers.number_readings
    - casewright_intake.dates.date_readings
    - casewright_intake.dates.timestamp_readings
    - casewright_intake.words.parse_boolean
    - casewright_intake.words.is_null
  Settings for tables:
    - casewright_intake.table_parsing.layout.Layout
  Limits of tables:
    - casewright_intake.limits
  Files:
    - casewright_intake.documents.pdf
    - casewright_intake.documents.images
    - casewright_intake.documents.word
    - casewright_intake.documents.embedded
    - casewright_intake.documents.plain
    - casewright_intake.documents.mail
    - casewright_intake.documents.signed
  Parts and pages:
    - casewright_intake.documents.collector
    - casewright_intake.documents.lines
    - casewright_contracts.marks.mark_of
  Scans:
    - casewright_intake.documents.ocr
    - casewright_intake.documents.light_model
    - casewright_intake.documents.textless_pictures
  Limits of files:
    - casewright_intake.documents.limits
    - casewright_intake.documents.pool
  Recognising documents:
    - casewright_documents.splitting
    - casewright_documents.classification
    - casewright_documents.training
    - casewright_documents.own_types
  Fields of a document:
    - casewright_documents.fields.reader
  Keys of type.toml:
    - casewright_documents.catalog.KnownType
