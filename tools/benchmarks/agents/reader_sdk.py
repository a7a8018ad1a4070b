"""Reads through the Python SDK. Usage: PAGES SIZE"""

import sys

import elsewise
import reader_tool

read = elsewise.tool(effects="environment")(reader_tool.read)
pages, size = map(int, sys.argv[1:])
for page in range(pages):
    read(page, size)
