"""What people look at: the terminal, the report and the workbook. Each reads run folders."""
