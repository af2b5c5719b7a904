tables:
  Inspection:
    columns:
      Building: text
      Date: {type: date, description: When the lift was inspected}
      Result: [passed, failed]
  Defects:
    key: Faulty part
    columns:
      Repair cost: number
