"""From result files to executions. `load` takes the steps in this order:

Open      files, source; formats/ for tables, and harnesses/ for logs, which then pass for a table
Scan      fields (a sample), names and roles (what each field might be), columns (the one scan)
Settle    selection and wide (the runs), extras, identity (the cases), scores, duplicates, groups, slices
Hand on   executions, runs; store, texts and details, which go back to the files for long text
"""
