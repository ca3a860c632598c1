# Any number of labels a row, written as a list with a separator.
title: Article tagging
task: multilabel
truth: {path: articles.csv, column: topics, separator: "|"}
models:
  encoder: {column: encoder, separator: "|"}
  keywords: {column: keywords, separator: "|"}
metric: micro_f1
baseline: keywords
report:
  data_description: Simulated articles, made by `examples/make_data.py`.
