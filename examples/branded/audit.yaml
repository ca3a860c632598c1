# A two-page brief in the house style, with one block overridden and one section added.
title: Ticket routing, brief for the board
truth: {path: ../tickets/gold.csv, column: label}
id: ticket_id
models:
  transformer: ../tickets/predictions/transformer.csv
  rules: ../tickets/predictions/rules.csv
baseline: rules
slices: [channel]
gates:
  - {metric: accuracy, min: 0.9}
report:
  audience: executive
  logo: logo.svg
  accent: "#0b6e69"
  footer: Internal. Do not forward.
  paper: Letter
  numbers: percentages
  templates: templates/
  intended_use: Routes each new ticket to one of **ten queues**.
  limitations: The tickets are simulated.
  sign_off: [Model owner, Risk officer]
