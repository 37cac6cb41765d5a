"""How large a table may be. Each limit is far above real use, and passing one is refused at once."""

MAX_COLUMNS = 20_000
MAX_HEADER_ROWS = 50
MAX_CLASSES = 1_000
MAX_CELL_CHARACTERS = 100_000
MAX_LINE_CHARACTERS = 16_000_000
MAX_BLANK_LINES = 2_000_000  # and ten for each line that holds something; a spreadsheet has 1,048,576 rows
MAX_UNPACKED_BYTES = 20 * 10**9
MAX_WORKBOOK_BYTES = 2 * 10**9  # unpacked; a sheet cannot be read in parts

# Text with more distinct values than this is an identifier unless the user says otherwise.
MAX_LEVELS = 100_000
