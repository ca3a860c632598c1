# A finished confusion matrix, with every class worked.
title: Fruit sorter
models:
  sorter: {matrix: matrix.csv, rows: predicted}
report: {audience: tutorial}
