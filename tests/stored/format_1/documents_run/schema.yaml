format: 1
tables:
  Lines:
    key: Item
    columns:
      Item:
        type: text
        description: ''
      Quantity:
        type: number
        description: ''
      Amount:
        type: number
        description: ''
