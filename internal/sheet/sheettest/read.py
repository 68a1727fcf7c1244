"""Prints the workbook at the given path as JSON, in the form that sheettest.go reads."""
import json
import sys

import openpyxl
from openpyxl.utils.escape import unescape


def describe(cell):
    if cell.value is None:
        return {}
    if cell.data_type == "n":
        return {"Type": "number", "Number": cell.value, "Format": cell.number_format}
    if cell.data_type == "d":
        return {"Type": "time", "Time": cell.value.isoformat() + "Z", "Format": cell.number_format}
    if cell.data_type == "s":
        # Excel turns _x0007_ into its character. openpyxl leaves that step to its caller.
        return {"Type": "text", "Text": unescape(cell.value), "Format": cell.number_format}
    sys.exit(f"{cell.coordinate} is a formula or has another unexpected type: {cell.data_type} {cell.value!r}")


sheets = {}
for position, sheet in enumerate(openpyxl.load_workbook(sys.argv[1])):
    header, *rows = sheet.iter_rows()
    sheets[sheet.title] = {
        "Position": position,
        "Header": [describe(cell)["Text"] for cell in header],
        "BoldHeader": all(cell.font.bold for cell in header),
        "Widths": [sheet.column_dimensions[cell.column_letter].width for cell in header],
        "Freeze": sheet.freeze_panes,
        "Filter": sheet.auto_filter.ref,
        "Rows": [[describe(cell) for cell in row] for row in rows],
    }
sys.stdout.write(json.dumps(sheets))
