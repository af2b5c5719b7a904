format: 2
tables:
  Invoice:
    columns:
      Total:
        type: money
        description: ''
      Paid:
        type: date
        description: ''
      Parties:
        type: text
        description: ''
        many: true
  Lines:
    rows: many
    columns:
      Item:
        type: text
        description: ''
      Amount:
        type: number
        description: ''
